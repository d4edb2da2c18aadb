package acp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"sync"

	sdk "github.com/coder/acp-go-sdk"
)

const (
	// maxLine is just under the length at which the library ends the connection.
	maxLine = 10<<20 - 2
	// endlessLine is where the wait for a line's end, and for an id there, is given up. The text of the largest file fits.
	endlessLine = 128 << 20
	// idReach is how much of a longer line's end is kept, to find its id there.
	idReach = 256
	// startReach is how much of its start is parsed for that.
	startReach = 64 << 10
)

// A lockedWriter keeps the library's lines and those of [screen] apart.
type lockedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *lockedWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(line)
}

// screen copies the editor's lines to the library, and itself answers those that the library would
// pass over in silence or hang up on.
func screen(in io.Reader, library, editor io.Writer) error {
	judge := func(line, tail []byte) (err error) {
		pass, reply := judgeLine(line, tail)
		if reply != nil {
			_, _ = editor.Write(reply) // an editor that has left also ends the input
		}
		if pass != nil {
			_, err = library.Write(pass)
		}
		return err
	}
	for lines := bufio.NewReaderSize(in, 64<<10); ; {
		if err := readLine(lines, judge); err != nil {
			return err
		}
	}
}

// readLine gives judge a line, or the start and the tail of one that is too long. That is once, at the line's
// end or at endlessLine, whichever comes first.
func readLine(lines *bufio.Reader, judge func(line, tail []byte) error) error {
	var line, tail []byte
	err := bufio.ErrBufferFull
	for size := 0; errors.Is(err, bufio.ErrBufferFull) && size <= endlessLine; {
		var part []byte
		part, err = lines.ReadSlice('\n')
		if size += len(part); size <= maxLine {
			line = append(line, part...)
			continue
		} else if tail == nil {
			tail = bytes.Clone(line[max(len(line)-idReach, 0):])
		}
		tail = append(tail, part...)
		tail = tail[max(len(tail)-idReach, 0):]
	}
	if err := judge(line, tail); err != nil {
		return err
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = lines.ReadSlice('\n')
	}
	return err
}

// judgeLine returns the line that the library is to get, or the one that the editor is, or neither.
func judgeLine(line, tail []byte) (pass, reply []byte) {
	if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark))); len(line) == 0 {
		return nil, nil
	}
	if tail != nil {
		id, isResponse := identify(line[:min(len(line), startReach)], tail)
		failed := errorLine(id, codeInvalidRequest, "the message is longer than the limit of 10 MiB")
		if isResponse {
			return failed, nil
		}
		return nil, failed
	}
	var m struct {
		ID     json.RawMessage
		Method any
		Error  json.RawMessage
	}
	err := json.Unmarshal(line, &m)
	method, _ := m.Method.(string)
	switch hasID := len(m.ID) > 0 && string(m.ID) != "null"; {
	case err != nil && !json.Valid(line):
		return nil, errorLine(nil, codeParse, "the line is not JSON: "+err.Error())
	case err != nil || (method == "" && (m.Method != nil || (!hasID && m.Error == nil))):
		return nil, errorLine(m.ID, codeInvalidRequest, "a message must be one JSON object, with a method's name or a response's id")
	case !hasID && method != sdk.AgentMethodSessionCancel && method != "$/cancel_request":
		return nil, nil // a burst of them would overflow the library's queue
	case m.Error != nil && json.Unmarshal(m.Error, new(sdk.RequestError)) != nil:
		return errorLine(m.ID, codeInternal, "the editor answered with a malformed error"), nil
	}
	return append(line, '\n'), nil
}

// identify finds the id of a message of which only the start and the tail are known.
func identify(start, tail []byte) (id json.RawMessage, isResponse bool) {
	members := json.NewDecoder(bytes.NewReader(start))
	for _, err := members.Token(); err == nil; {
		var name json.Token
		var value json.RawMessage
		if name, err = members.Token(); err == nil {
			err = members.Decode(&value)
		}
		if isResponse = isResponse || name == "result" || name == "error"; name == "id" && err == nil {
			id = value
		}
	}
	last := regexp.MustCompile(`[,{]\s*"id"\s*:\s*(-?\d+|"[^"\\]*")[^{}]*}\s*$`).FindSubmatch(tail)
	if id == nil && last != nil && json.Valid(last[1]) {
		id = last[1]
	}
	return id, isResponse
}

func errorLine(id json.RawMessage, code int, message string) []byte {
	line, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "error": sdk.NewRequestError(code, message, nil)}) // id is valid or nil
	return append(line, '\n')
}
