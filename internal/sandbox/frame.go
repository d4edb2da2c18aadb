package sandbox

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// A frame is one message between a helper and its owner, about the command with the given id.
type frame struct {
	kind    byte
	id      uint64
	payload []byte
}

// The kinds of frame, with their payloads.
const (
	frameStart   byte = iota + 1 // to the helper: folder, script, name of the pipes or onlyReads, and variables, with NULs between
	frameStop                    // to the helper
	frameOutput                  // bytes
	frameExited                  // the exit status, 0 or lingering or nothingLeft, the signal's name
	frameDone                    // why the command could not start, if so
	frameStopped                 // why some process survived, if so
	frameRetire                  // to the helper, which answers whether it is busy, and leaves once it is no longer
	frameBusy                    // to the helper, which only answers

	// From here on the id is that of a connection, or of a request to listen.
	frameListen // to the helper: an address
	frameOpen   // an address
	frameAnswer // to either of the above: 1 and why it failed, or 0 and the address that is listened on
	frameData   // bytes
	frameCredit // how many more bytes may be sent
	frameEnd    // no more bytes come
	frameRefuse // no more bytes are wanted
)

const (
	headerSize = 1 + 8 + 4
	maxPayload = 8 << 20
	// maxScript is the longest argument that Linux passes to a program.
	maxScript = 128<<10 - 1
)

// Values in payloads.
const (
	onlyReads   = "read-only"
	lingering   = 1 // the output is still open
	nothingLeft = 2 // the helper has no process any more
)

func (f frame) appendTo(data []byte) []byte {
	data = append(data, f.kind)
	data = binary.BigEndian.AppendUint64(data, f.id)
	data = binary.BigEndian.AppendUint32(data, uint32(len(f.payload)))
	return append(data, f.payload...)
}

// read replaces the frame with the next one, and reuses the payload's memory.
func (f *frame) read(r *bufio.Reader) error {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return err
	}
	f.kind, f.id = header[0], binary.BigEndian.Uint64(header[1:])
	size := binary.BigEndian.Uint32(header[9:])
	if f.kind < frameStart || f.kind > frameRefuse || size > maxPayload {
		return fmt.Errorf("%q does not begin a frame", string(header[:]))
	}
	f.payload = slices.Grow(f.payload[:0], int(size))[:size]
	_, err := io.ReadFull(r, f.payload)
	return err
}

// encodeCommand keeps every byte, since paths and variables need not be UTF-8.
func encodeCommand(c Command) ([]byte, error) {
	fields := append([]string{c.Dir, c.Script, c.pipes}, c.Env...)
	if c.ReadOnly && c.pipes == "" {
		fields[2] = onlyReads
	}
	payload := strings.Join(fields, "\x00")
	switch {
	case !filepath.IsAbs(c.Dir):
		return nil, fmt.Errorf("the command's folder %q is not an absolute path", c.Dir)
	case len(c.Script) > maxScript:
		return nil, fmt.Errorf("the command has %d bytes and must stay under 128 KiB; put it in a file", len(c.Script))
	case strings.Count(payload, "\x00") >= len(fields):
		return nil, errors.New("the command or its environment holds a NUL byte, which no program can be given")
	case len(payload) > maxPayload:
		return nil, errors.New("the command's environment is larger than 8 MiB")
	}
	return []byte(payload), nil
}

func decodeCommand(payload []byte) (Command, error) {
	fields := strings.Split(string(payload), "\x00")
	if len(fields) < 3 {
		return Command{}, errors.New("the request to start a command has no script")
	}
	return Command{Dir: fields[0], Script: fields[1], pipes: fields[2], ReadOnly: fields[2] == onlyReads, Env: fields[3:]}, nil
}

func encodeExit(e Exit) []byte {
	payload := []byte{byte(e.Code), 0}
	if e.Lingering {
		payload[1] = lingering
	}
	return append(payload, e.Signal...)
}

func decodeExit(payload []byte) Exit {
	if len(payload) < 2 {
		return Exit{Err: errors.New("the sandbox sent no exit status")}
	}
	return Exit{Code: int(payload[0]), Lingering: payload[1] == lingering, Signal: string(payload[2:])}
}

func encodeError(err error) []byte {
	if err == nil {
		return nil
	}
	return []byte(err.Error())
}

func decodeError(payload []byte) error {
	if len(payload) == 0 {
		return nil
	}
	return errors.New(string(payload))
}
