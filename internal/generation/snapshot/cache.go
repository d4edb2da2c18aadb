package snapshot

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"os"
	"slices"

	"vibed/internal/generation/objects"
	"vibed/internal/workspace"
)

// A cache is a snapshot on disk: batches of entries, of which later ones win. A batch is appended for
// each scan, so that saving costs what changed.
type cache struct {
	path    string
	records int // in the file, and one for the file itself; 0 if it has to be written anew
}

const (
	batchHeader = 8                             // its length and its checksum
	fixedSize   = 4 + 2 + 4*8 + len(Entry{}.ID) // of an entry, after its path
)

var order = binary.LittleEndian

func (c *cache) save(all map[string]Entry, differences []Difference) error {
	if c.path == "" || (len(differences) == 0 && c.records > 0) {
		return nil
	}
	batch := make([]byte, batchHeader)
	if c.records == 0 || c.records+len(differences) > 2*len(all)+1000 {
		size := 0
		for path := range all {
			size += len(path) + 1 + fixedSize
		}
		batch = slices.Grow(batch, size)
		for path, e := range all {
			batch = appendEntry(batch, path, e)
		}
		return c.wrote(len(all)+1, objects.WriteFile(c.path, sealed(batch)))
	}
	for _, d := range differences {
		batch = appendEntry(batch, d.Path, d.After)
	}
	file, err := os.OpenFile(c.path, os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		defer file.Close()
		_, err = file.Write(sealed(batch))
	}
	if err != nil {
		c.records = 0
		return c.save(all, differences)
	}
	return c.wrote(c.records+len(differences), nil)
}

// wrote removes a file that is out of date, which after a crash would pass off old changes as a command's.
func (c *cache) wrote(records int, err error) error {
	if c.records = records; err != nil {
		c.records = 0
		os.Remove(c.path)
	}
	return err
}

func sealed(batch []byte) []byte {
	order.PutUint32(batch, uint32(len(batch)-batchHeader))
	order.PutUint32(batch[4:], crc32.ChecksumIEEE(batch[batchHeader:]))
	return batch
}

func appendEntry(out []byte, path string, e Entry) []byte {
	out = order.AppendUint32(append(append(out, path...), 0), uint32(e.Mode))
	if out = append(out, byte(e.Left), 0); e.racy {
		out[len(out)-1] = 1
	}
	for _, n := range [...]int64{e.stamp.size, e.stamp.modified, e.stamp.changed, e.stamp.inode} {
		out = order.AppendUint64(out, uint64(n))
	}
	return append(out, e.ID[:]...)
}

// load stops at the first batch that is not whole.
func (c *cache) load(each func(string, Entry)) {
	data, _ := os.ReadFile(c.path) // without it, the files are read again
	records := min(len(data), 1)
	for len(data) >= batchHeader {
		end := batchHeader + int(order.Uint32(data))
		if end > len(data) || crc32.ChecksumIEEE(data[batchHeader:end]) != order.Uint32(data[4:]) {
			return
		}
		for batch := data[batchHeader:end]; len(batch) > 0; records++ {
			path, rest, _ := bytes.Cut(batch, []byte{0})
			if len(rest) < fixedSize {
				return
			}
			each(string(path), decodeEntry(rest))
			batch = rest[fixedSize:]
		}
		data = data[end:]
	}
	if len(data) == 0 {
		c.records = records
	}
}

func decodeEntry(data []byte) Entry {
	number := func(i int) int64 { return int64(order.Uint64(data[6+8*i:])) }
	return Entry{
		Version: Version{workspace.Mode(order.Uint32(data)), objects.ID(data[6+4*8:])},
		Left:    Reason(data[4]), racy: data[5] == 1, stamp: stamp{number(0), number(1), number(2), number(3)},
	}
}
