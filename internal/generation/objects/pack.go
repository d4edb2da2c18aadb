package objects

import (
	"bufio"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
)

// A pack is many blobs in one file, none of them a delta.
type pack struct {
	path    string
	index   *idxfile.MemoryIndex
	offsets func() []int64 // sorted, and ending with the file's size
}

// holder returns the pack that has a blob, or nil. Unlike find, it leaves nothing in the index's memory.
func (s *Store) holder(id ID) *pack {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.listed {
		s.packs, s.listed = s.listPacks(), true
	}
	for _, p := range s.packs {
		if has, _ := p.index.Contains(plumbing.Hash(id)); has {
			return p
		}
	}
	return nil
}

func (s *Store) find(id ID) (*pack, int64) {
	if p := s.holder(id); p != nil {
		if offset, err := p.index.FindOffset(plumbing.Hash(id)); err == nil {
			return p, offset
		}
	}
	return nil, 0
}

// listPacks leaves out a pack that cannot be read, whose blobs are then missing.
func (s *Store) listPacks() (packs []*pack) {
	entries, _ := os.ReadDir(filepath.Join(s.dir, "pack"))
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".pack"); ok {
			base := filepath.Join(s.dir, "pack", name)
			if index, err := readIndex(base + ".idx"); err == nil {
				packs = append(packs, newPack(base+".pack", index))
			}
		}
	}
	return packs
}

func readIndex(path string) (*idxfile.MemoryIndex, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	index := idxfile.NewMemoryIndex()
	return index, idxfile.NewDecoder(file).Decode(index)
}

func newPack(path string, index *idxfile.MemoryIndex) *pack {
	return &pack{path, index, sync.OnceValue(func() (offsets []int64) {
		if entries, err := index.Entries(); err == nil {
			for entry, err := entries.Next(); err == nil; entry, err = entries.Next() {
				offsets = append(offsets, int64(entry.Offset))
			}
		}
		if info, err := os.Stat(path); err == nil {
			offsets = append(offsets, info.Size())
		}
		slices.Sort(offsets)
		return offsets
	})}
}

func (p *pack) weight(offset int64) int64 {
	offsets := p.offsets()
	if next, _ := slices.BinarySearch(offsets, offset+1); next < len(offsets) {
		return offsets[next] - offset
	}
	return 0
}

func (p *pack) read(offset int64) ([]byte, error) {
	file, err := os.Open(p.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r := bufio.NewReader(io.NewSectionReader(file, offset, math.MaxInt64-offset))
	for b := byte(continues); b&continues != 0; {
		if b, err = r.ReadByte(); err != nil {
			return nil, err
		}
	}
	return inflate(r)
}
