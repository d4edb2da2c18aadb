package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"vibed/internal/printable"
	"vibed/internal/textfile"
)

// A Plan is what remains to be done to set an editor up.
type Plan struct {
	changes  []change
	commands [][]string
	notes    []string // for the user, once it is done
	folder   string   // of vibed's own files, which are counted and not listed
}

// A change is one file's new text, or its removal.
type change struct {
	path   string
	old    textfile.File
	text   string
	remove bool
	why    string
	own    bool // the file is vibed's, so its text is of no interest to the user
}

// read begins a change to a file that need not exist.
func read(path string) (change, error) {
	file, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return change{path: path, old: file, text: file.Text}, err
}

func (p *Plan) add(c change) {
	if c.remove || c.text != c.old.Text {
		p.changes = append(p.changes, c)
	}
}

func (c change) describe(write, remove string) string {
	line := write + " " + c.path
	if c.remove {
		line = remove + " " + c.path
	}
	if c.why != "" {
		line += ": " + c.why
	}
	return printable.Line(line)
}

// Print shows the plan, with a diff for each file of the user's.
func (p Plan) Print(w io.Writer) {
	for _, c := range p.changes {
		fmt.Fprintln(w, c.describe("Would write", "Would remove"))
		if !c.own {
			fmt.Fprint(w, printable.Text(udiff.Unified(c.path, c.path, c.old.Text, c.text)))
		}
	}
	for _, argv := range p.commands {
		fmt.Fprintln(w, "Would run", printable.Line(strings.Join(argv, " ")))
	}
	p.printIfDone(w)
}

func (p Plan) printIfDone(w io.Writer) {
	if len(p.changes)+len(p.commands) == 0 {
		fmt.Fprintln(w, "Already set up; there is nothing to change.")
	}
}

// Apply carries the plan out and says what it did. journal is a folder for [textfile.Write].
func (p Plan) Apply(ctx context.Context, m Machine, journal string, w io.Writer) error {
	own := 0
	for _, c := range p.changes {
		if err := c.apply(journal); err != nil {
			return err
		} else if c.own && !c.remove && p.folder != "" {
			own++
		} else {
			fmt.Fprintln(w, c.describe("Wrote", "Removed"))
		}
	}
	if own > 0 {
		fmt.Fprintf(w, "Wrote %d of the plugin's files in %s\n", own, printable.Line(p.folder))
	}
	var failures []error
	for _, argv := range p.commands {
		if _, err := output(ctx, m.Env, "", argv...); err != nil {
			failures = append(failures, err)
			continue
		}
		fmt.Fprintln(w, "Ran", printable.Line(strings.Join(argv, " ")))
	}
	if len(failures) > 0 {
		return errors.Join(failures...)
	}
	p.printIfDone(w)
	for _, note := range p.notes {
		fmt.Fprintln(w, printable.Text(note))
	}
	return nil
}

func (c change) apply(journal string) error {
	if c.remove {
		return os.Remove(c.path)
	}
	if now, err := read(c.path); !c.own && (err != nil || now.text != c.old.Text) {
		return fmt.Errorf("%s changed meanwhile and was left alone; run this again", c.path)
	}
	data, err := c.old.Encode(c.text)
	if err != nil {
		return fmt.Errorf("write %s: %w", c.path, err)
	}
	err = textfile.Write(c.path, data, journal)
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w; with --print you can make the change where the file comes from", err)
	}
	return err
}
