package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// install puts under prefix what this machine's archive would.
func install(scratch, prefix string) error {
	prefix, err := absolute(prefix)
	if err != nil {
		return err
	}
	files, err := here.files(scratch)
	if err != nil {
		return err
	}
	for _, f := range files {
		if err := f.write(prefix); err != nil {
			return fmt.Errorf("%w; PREFIX names another folder", err)
		}
	}
	program := filepath.Join(prefix, "bin", "vibed")
	fmt.Println("Installed", program)
	if os.Getenv("DESTDIR") != "" { // a package's files are not yet where they will run
		return nil
	}
	if found, err := exec.LookPath("vibed"); err != nil {
		fmt.Printf("Add %s to PATH.\n", filepath.Dir(program))
	} else if found != program {
		fmt.Printf("The vibed that PATH finds is %s.\n", found)
	}
	return nil
}

// absolute also expands the tilde of PREFIX=~/x, which most shells leave as it is.
func absolute(prefix string) (string, error) {
	if prefix == "" {
		return "", errors.New("PREFIX is empty")
	}
	if prefix == "~" || strings.HasPrefix(prefix, "~/") {
		home, err := os.UserHomeDir()
		return filepath.Join(home, prefix[1:]), err
	}
	return filepath.Abs(prefix)
}

// write renames a new file into place, since a program that runs cannot be written over.
func (f file) write(prefix string) error {
	path := filepath.Join(prefix, f.name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	fresh, err := os.CreateTemp(filepath.Dir(path), ".vibed")
	if err != nil {
		return err
	}
	defer os.Remove(fresh.Name())
	_, err = fresh.Write(f.data)
	if err := errors.Join(err, fresh.Chmod(f.mode), fresh.Close()); err != nil {
		return err
	}
	return os.Rename(fresh.Name(), path)
}
