package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"vibed/internal/textfile"
)

const maxPath = 4096

// A target is the one file that a call names. It is located once, so the path that was judged is
// the path that is used.
type target struct {
	files Files
	path  string // absolute
	name  string // as the user would write it
}

// A revision makes a file's new text from its old, as [Files.Update] asks.
type revision func(old string, exists bool) (string, error)

func (a *arguments) target(files Files) target {
	name := a.required(pathNames...)
	switch {
	case strings.TrimSpace(name) == "":
		a.fail("the argument path is empty; name a file")
	case len(name) > maxPath:
		a.fail("the argument path is longer than %d bytes, which no path can be", maxPath)
	case strings.ContainsRune(name, 0):
		a.fail("the argument path holds a NUL character, which no file name can")
	case strings.HasSuffix(name, "/"):
		a.fail("%s names a folder; name a file, or list the folder with glob", name)
	case strings.HasPrefix(name, "~/"):
		if _, err := os.Lstat(entryOnDisk(files, filepath.Join(files.Root(), "~"))); err != nil {
			a.fail("~ is not expanded; give an absolute path, or one from the workspace's root")
		}
	}
	if a.err != nil {
		return target{}
	}
	path, rivals := locateAmong(files, name)
	if rivals != nil {
		a.fail("%s does not exist, and several names look like a part of it: %+q; give one of them exactly", name, rivals)
	}
	return targetAt(files, path)
}

func targetAt(files Files, path string) target {
	name, _ := textfile.Relative(files.Root(), path)
	return target{files, path, name}
}

// preview returns the diff that revise would make, or nothing if it would fail.
func (t target) preview(ctx context.Context, revise revision) string {
	old, err := t.files.Read(ctx, t.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	exists := err == nil
	text, err := revise(old, exists)
	if err != nil {
		return ""
	}
	return t.result(revised{old, text, exists}).Diff
}

// revised is what a revision did.
type revised struct {
	old, text string
	existed   bool
}

func (t target) update(ctx context.Context, revise revision) (r revised, err error) {
	if err := ctx.Err(); err != nil {
		return r, err
	}
	err = t.files.Update(ctx, t.path, func(old string, exists bool) (string, error) {
		text, err := revise(old, exists)
		r = revised{old, text, exists}
		return text, err
	})
	return r, t.explain(err)
}

// explain adds to an error of the file system what the model can do about it.
func (t target) explain(err error) error {
	var fault *fs.PathError
	switch {
	case errors.Is(err, textfile.ErrFolder):
		return fmt.Errorf("%s %w; list its files with glob", t.name, textfile.ErrFolder)
	case errors.Is(err, textfile.ErrBinary):
		return fmt.Errorf("%s %w, not text; use a command made for its format, or file, strings or xxd", t.name, textfile.ErrBinary)
	case errors.Is(err, textfile.ErrSpecial):
		return fmt.Errorf("%s %w, not a regular file; if you need it, use a command with a time-out", t.name, textfile.ErrSpecial)
	case errors.Is(err, textfile.ErrTooLarge) && errors.As(err, &fault):
		return fmt.Errorf("%s %w; work on parts of it with commands such as head, tail, grep or sed", t.name, textfile.ErrTooLarge)
	case errors.Is(err, textfile.ErrTooLarge):
		return fmt.Errorf("%w; nothing was changed. Make so large a file with a command", err)
	case errors.Is(err, syscall.ENOTDIR):
		return fmt.Errorf("%w; a file stands where the path needs a folder, so check the path with glob", err)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w; tell the user, and do not change the permissions unless asked to", err)
	}
	return err
}

func (t target) missing() error {
	folder, name := filepath.Split(t.path)
	if to, err := os.Readlink(entryOnDisk(t.files, t.path)); err == nil {
		return fmt.Errorf("%s is a link to %s, which does not exist; find the file with glob", t.name, to)
	}
	if alike := entriesLike(onDisk(t.files, folder), name, nameStem); len(alike) > 0 {
		return fmt.Errorf("%s does not exist; its folder has %s", t.name, strings.Join(alike, ", "))
	}
	return fmt.Errorf("%s does not exist; find the file with glob, or create it with write_file", t.name)
}
