package objects

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/adler32"
	"io"
	"math"
	"os"
	"path/filepath"
	"sync"
)

func (s *Store) loosePath(id ID) string {
	name := id.String()
	return filepath.Join(s.dir, name[:2], name[2:])
}

// Put stores a blob in a file of its own. It survives the end of the process, though not yet a power cut.
func (s *Store) Put(data []byte) (ID, error) {
	id := Hash(data)
	// A copy that is there is read, so that old damage does not pass into a new generation.
	if _, err := s.Get(id); err == nil {
		return id, nil
	}
	path, framed := s.loosePath(id), stored(nil, append(header(data), data...))
	if err := WriteFile(path, framed); err != nil {
		return id, err
	}
	s.grow(int64(len(framed)))
	return id, nil
}

// Sync makes a blob survive a power cut. One in a pack does already.
func (s *Store) Sync(id ID) error {
	if err := SyncFile(s.loosePath(id)); !os.IsNotExist(err) {
		return err
	}
	return nil
}

func (s *Store) readLoose(id ID) ([]byte, error) {
	file, err := os.Open(s.loosePath(id))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := inflate(file)
	_, data, _ = bytes.Cut(data, []byte{0})
	return data, err
}

// WriteFile replaces a private file in one step, and makes its folder if need be.
func WriteFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "tmp_obj_")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if closed := file.Close(); err == nil {
		err = closed
	}
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		os.Remove(file.Name())
	}
	return err
}

// stored appends data as a zlib stream without compression, which is what a waiting turn can afford.
// The library's writer would allocate 600 KiB for the same bytes.
func stored(out, data []byte) []byte {
	out = append(out, 0x78, 0x01)
	for rest, final := data, byte(0); final == 0; {
		n := min(len(rest), math.MaxUint16)
		if n == len(rest) {
			final = 1
		}
		out = binary.LittleEndian.AppendUint16(append(out, final), uint16(n))
		out = append(binary.LittleEndian.AppendUint16(out, ^uint16(n)), rest[:n]...)
		rest = rest[n:]
	}
	return binary.BigEndian.AppendUint32(out, adler32.Checksum(data))
}

var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return w
}}

func compressed(out, data []byte) []byte {
	buffer, w := bytes.NewBuffer(out), compressors.Get().(*zlib.Writer)
	defer compressors.Put(w)
	w.Reset(buffer)
	_, _ = w.Write(data) // a buffer takes everything
	w.Close()
	return buffer.Bytes()
}

func inflate(from io.Reader) ([]byte, error) {
	r, err := zlib.NewReader(from)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}
