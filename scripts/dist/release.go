package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"vibed/internal/version"
)

const output = "dist"

// release replaces the output folder, once all is built, with each target's archive and extension and their checksums.
func release(scratch string, names []string) error {
	chosen, err := targets(names)
	if err != nil {
		return err
	}
	date, err := releaseDate()
	if err != nil {
		return err
	}
	var made []file
	for _, t := range chosen {
		archive, err := t.archive(scratch, date)
		if err != nil {
			return err
		}
		extension, err := t.extension(scratch, date)
		if err != nil {
			return err
		}
		made = append(made, file{t.name() + ".tar.gz", 0o644, archive}, file{t.name() + ".vsix", 0o644, extension})
	}
	if err := os.RemoveAll(output); err != nil {
		return err
	}
	for _, f := range append(made, checksums(made)) {
		if err := f.write(output); err != nil {
			return err
		}
		fmt.Println("Wrote", filepath.Join(output, f.name))
	}
	return nil
}

// releaseDate is the time of every file in the release. It never comes from the clock.
func releaseDate() (time.Time, error) {
	if given := os.Getenv("SOURCE_DATE_EPOCH"); given != "" {
		seconds, err := strconv.ParseInt(given, 10, 64)
		if err != nil {
			return time.Time{}, fmt.Errorf("SOURCE_DATE_EPOCH is %q, not a number of seconds", given)
		}
		return time.Unix(seconds, 0), nil
	}
	if committed := version.Origin().Time; !committed.IsZero() {
		return committed, nil
	}
	return time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC), nil
}

// archive has no entries for folders, whose modes tar would give to the user's own, such as ~/.local/share.
func (t target) archive(scratch string, date time.Time) ([]byte, error) {
	files, err := t.files(scratch)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	for _, f := range files {
		header := &tar.Header{Name: t.name() + "/" + f.name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: date}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(f.data); err != nil {
			return nil, err
		}
	}
	err = errors.Join(archive.Close(), zipper.Close())
	return packed.Bytes(), err
}

func (t target) extension(scratch string, date time.Time) ([]byte, error) {
	program, err := t.build(scratch)
	if err != nil {
		return nil, err
	}
	dated := []string{fmt.Sprint("SOURCE_DATE_EPOCH=", date.Unix())}
	if _, err := t.run(dated, "vscode-extension/package", program, program+".vsix"); err != nil {
		return nil, err
	}
	return os.ReadFile(program + ".vsix")
}

// checksums is in the form that `sha256sum -c` and `shasum -a 256 -c` read.
func checksums(files []file) file {
	sums := file{name: "SHA256SUMS", mode: 0o644}
	for _, f := range files {
		sums.data = fmt.Appendf(sums.data, "%x  %s\n", sha256.Sum256(f.data), f.name)
	}
	return sums
}
