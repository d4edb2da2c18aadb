package textfile

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
)

// Place puts a new file with exactly these permissions at path, in one step. Unlike [Write] it follows no
// link there but replaces it, keeps nothing of what it replaces, and makes no folder.
func Place(path string, data []byte, perm fs.FileMode, journalDir string) (err error) {
	defer func() { err = unwritten(path, err) }()
	if err := os.MkdirAll(journalDir, 0o700); err != nil {
		return err
	}
	// Others must not be able to read a private file, even for a moment.
	t, err := newTemp(path, 0o600, journalDir)
	if err != nil {
		return err
	}
	defer t.discard()
	if _, err := t.Write(data); err != nil {
		return err
	}
	if err := t.Chmod(perm); err != nil {
		return err
	}
	if err := t.finish(); err != nil {
		return err
	}
	return os.Rename(t.Name(), path)
}

// PlaceLink is [Place] for a symbolic link.
func PlaceLink(path, target, journalDir string) (err error) {
	defer func() { err = unwritten(path, err) }()
	id := rand.Text()
	link, note := filepath.Join(filepath.Dir(path), tempPrefix+id), filepath.Join(journalDir, id+noteSuffix)
	if err := os.MkdirAll(journalDir, 0o700); err != nil {
		return err
	}
	if err := os.Symlink(link, note); err != nil {
		return err
	}
	defer func() { _ = removeTemp(note) }() // the note stays for Recover
	if err := os.Symlink(target, link); err != nil {
		return err
	}
	return os.Rename(link, path)
}
