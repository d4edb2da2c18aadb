package objects

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
)

// A Packer writes blobs into one new pack, which costs far less than a file for each. They can be read
// once [Packer.Close] has returned. Put is safe for concurrent use.
type Packer struct {
	store *Store
	file  *os.File

	mu    sync.Mutex
	out   *bufio.Writer
	size  int64
	index idxfile.Writer
	added map[ID]bool
}

const (
	packStart = "PACK\x00\x00\x00\x02"
	blobType  = 3 << 4
	continues = 0x80 // in a byte of an entry's type and size
)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// NewPack starts a pack. The caller must call [Packer.Discard] in the end.
func (s *Store) NewPack() (*Packer, error) {
	dir := filepath.Join(s.dir, "pack")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(dir, "tmp_pack_")
	if err != nil {
		return nil, err
	}
	w := &Packer{store: s, file: file, out: bufio.NewWriterSize(file, 256<<10), added: map[ID]bool{}}
	n, err := w.out.WriteString(packStart + "\x00\x00\x00\x00")
	w.size = int64(n)
	return w, err
}

// Put adds a blob, unless another pack has it.
func (w *Packer) Put(data []byte) (ID, error) {
	id := Hash(data)
	if w.store.holder(id) != nil {
		return id, nil
	}
	return id, w.add(id, data, stored)
}

func (w *Packer) add(id ID, data []byte, deflate func(out, data []byte) []byte) error {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	entry := append((*buffer)[:0], blobType|byte(len(data)&0xf))
	if rest := uint64(len(data) >> 4); rest > 0 {
		entry[0] |= continues
		entry = binary.AppendUvarint(entry, rest)
	}
	*buffer = deflate(entry, data)
	sum := crc32.ChecksumIEEE(*buffer)

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.added[id] {
		return nil
	}
	w.added[id] = true
	w.index.Add(plumbing.Hash(id), uint64(w.size), sum)
	n, err := w.out.Write(*buffer)
	w.size += int64(n)
	return err
}

// Close makes the pack a part of the store, durably.
func (w *Packer) Close() error {
	_, err := w.finish()
	return err
}

// finish returns the pack's path without its extension, or "" if it is empty.
func (w *Packer) finish() (string, error) {
	if len(w.added) == 0 {
		return "", nil
	}
	sum, err := w.seal()
	if err != nil {
		return "", err
	}
	if err := w.index.OnFooter(sum); err != nil {
		return "", err
	}
	index, err := w.index.Index()
	if err != nil {
		return "", err
	}
	base := filepath.Join(filepath.Dir(w.file.Name()), "pack-"+sum.String())
	if err := writeIndex(base+".idx", index); err != nil {
		return "", err
	}
	if err := os.Rename(w.file.Name(), base+".pack"); err != nil {
		return "", err
	}
	w.store.grow(w.size)
	w.store.mu.Lock()
	w.store.packs = append(w.store.packs, newPack(base+".pack", index))
	w.store.mu.Unlock()
	return base, SyncFile(filepath.Dir(base))
}

// seal writes the count and the checksum, which covers the count and so needs a second pass.
func (w *Packer) seal() (sum plumbing.Hash, err error) {
	if err := w.out.Flush(); err != nil {
		return sum, err
	}
	if _, err := w.file.WriteAt(binary.BigEndian.AppendUint32(nil, uint32(len(w.added))), int64(len(packStart))); err != nil {
		return sum, err
	}
	flushed := make(chan error, 1)
	go func() { flushed <- w.file.Sync() }()
	hash := sha1.New()
	_, err = io.CopyBuffer(hash, io.NewSectionReader(w.file, 0, w.size), make([]byte, 256<<10))
	if failed := <-flushed; err == nil {
		err = failed
	}
	if err == nil {
		_, err = w.file.Write(hash.Sum(sum[:0]))
	}
	if err != nil {
		return sum, err
	}
	return sum, w.file.Sync()
}

func writeIndex(path string, index *idxfile.MemoryIndex) error {
	var encoded bytes.Buffer
	if _, err := idxfile.NewEncoder(&encoded).Encode(index); err != nil {
		return err
	}
	if err := WriteFile(path, encoded.Bytes()); err != nil {
		return err
	}
	return SyncFile(path)
}

// SyncFile makes a file or a folder survive a power cut.
func SyncFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}

// Discard removes what is left of a pack that was not closed.
func (w *Packer) Discard() {
	w.file.Close()
	os.Remove(w.file.Name())
}
