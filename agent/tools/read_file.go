package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"vibed/internal/match"
	"vibed/internal/model"
	"vibed/internal/textfile"
	"vibed/policy"
)

// ReadFile returns the tool that shows a file's lines, and notes the file in seen.
func ReadFile(files Files, seen *Seen) Tool {
	return Tool{
		Tool: model.Tool{
			Name:        "read_file",
			Description: "Read an image, or a text file with the editor's unsaved changes. Each line comes after its number and a tab.",
			Parameters: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},` +
				`"offset":{"type":"integer","description":"First line, from 1"},` +
				`"limit":{"type":"integer","description":"How many lines"}},"required":["path"]}`),
		},
		Prepare: func(raw json.RawMessage) (Action, error) {
			a := parseArguments(raw)
			call := readCall{a.target(files), seen, a.linePage()}
			if a.err != nil {
				return Action{}, a.err
			}
			return Action{
				Summary: "read " + call.name,
				Path:    call.path,
				Judge:   func(p policy.Policy) policy.Ruling { return p.Read(call.path) },
				Run:     call.run,
			}, nil
		},
	}
}

// WholePages returns the tool of [ReadFile] without telling of its limit. Small models set that to a few lines, and
// go on as if they had seen the file.
func WholePages(read Tool) Tool {
	read.Parameters = json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},` +
		`"offset":{"type":"integer","description":"First line, only for a long file"}},"required":["path"]}`)
	return read
}

type readCall struct {
	target
	seen *Seen
	page linePage
}

func (c readCall) run(ctx context.Context, _ func(string)) (Result, error) {
	text, err := c.files.Read(ctx, c.path)
	if errors.Is(err, textfile.ErrBinary) || errors.Is(err, textfile.ErrTooLarge) {
		if result, is, err := c.readImage(); is {
			return result, err
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Result{}, c.missing()
	} else if err != nil {
		return Result{}, c.explain(err)
	}
	output, err := c.page.show(text, pageSize(ctx))
	if err != nil {
		return Result{}, err
	}
	if strings.ContainsFunc(output, textfile.IsStandIn) {
		output = strings.TrimSuffix(output, "\n") +
			"\n[Each character from U+10FE00 to U+10FEFF stands for a byte that is not valid text, and is written back as that byte.]"
	}
	c.seen.note(c.path, text)
	return Result{Output: output}, nil
}

// A linePage is the part of a file that a call asks for.
type linePage struct {
	offset int // the first line, from 1; below 0 it counts from the end
	limit  int // 0 for as many lines as fit
	column int // where to start in the first line, from 1; only the note on a cut line offers it
}

func (a *arguments) linePage() linePage {
	p := linePage{a.number("offset", "start_line", "line"), a.number("limit", "max_lines"), a.number("column")}
	if last := a.number("end_line"); last > 0 && p.limit == 0 && p.offset >= 0 {
		if p.limit = last - max(p.offset, 1) + 1; p.limit < 1 {
			a.fail("end_line %d lies before the first line, %d", last, p.offset)
		}
	}
	p.limit = max(p.limit, 0)
	return p
}

func (p linePage) show(text string, size int) (string, error) {
	total := 0
	for range match.Lines(text) {
		total++
	}
	if p.offset < 0 {
		p.offset += total + 1
	}
	p.offset = max(p.offset, 1)
	switch {
	case total == 0:
		return "[The file is empty.]", nil
	case p.offset > total:
		return "", fmt.Errorf("offset %d is past the end; the last line is %d", p.offset, total)
	}
	var out strings.Builder
	number := 0
	for line := range match.Lines(text) {
		if number++; number < p.offset {
			continue
		}
		if number == p.offset {
			if line = skipRunes(line, p.column-1); len(line) > size {
				return p.showStart(line, total, size), nil
			}
		} else if number-p.offset == p.limit || out.Len()+len(line) > size {
			fmt.Fprintf(&out, "[Lines %d-%d of %d. For more, read with offset=%d.]", p.offset, number-1, total, number)
			break
		}
		fmt.Fprintf(&out, "%d\t%s\n", number, line)
	}
	return out.String(), nil
}

// showStart shows what fits of a line that is longer than a page.
func (p linePage) showStart(line string, total, size int) string {
	shown := strings.ToValidUTF8(line[:size], "")
	count := utf8.RuneCountInString(shown)
	return fmt.Sprintf("%d\t%s\n[Line %d of %d goes on for %d characters. For more, read with offset=%d and column=%d.]",
		p.offset, shown, p.offset, total, utf8.RuneCountInString(line)-count, p.offset, max(p.column, 1)+count)
}

func skipRunes(text string, count int) string {
	for i := range text {
		if count--; count < 0 {
			return text[i:]
		}
	}
	return ""
}
