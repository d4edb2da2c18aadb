package snapshot

import (
	"encoding/binary"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A cache is read as it was written, and one with a changed byte not at all.
func FuzzCache(f *testing.F) {
	f.Add("dir/a\x00b", uint32(0), uint8(1))
	f.Add(strings.Repeat("\x01", 80), uint32(30), uint8(0))
	path := filepath.Join(f.TempDir(), "cache")
	f.Fuzz(func(t *testing.T, names string, at uint32, flip uint8) {
		load := func(data []byte) map[string]Entry {
			if err := os.WriteFile(path, data, 0o600); err != nil {
				t.Fatal(err)
			}
			read := map[string]Entry{}
			(&cache{path: path}).load(func(name string, e Entry) { read[name] = e })
			return read
		}
		load([]byte(names))
		load(sealed(append(make([]byte, batchHeader), names...)))
		all, batch := map[string]Entry{}, make([]byte, batchHeader)
		for i, name := range strings.Split(names, "\x00") {
			e := Entry{racy: i%2 == 1, stamp: stamp{int64(at), -int64(i), int64(flip), int64(len(name))}}
			binary.BigEndian.PutUint32(e.ID[:], at)
			all[name], batch = e, appendEntry(batch, name, e)
		}
		sealed(batch)[int(at)%len(batch)] ^= flip
		if read := load(batch); (flip == 0 && !maps.Equal(read, all)) || (flip != 0 && len(read) > 0) {
			t.Errorf("read %v of %v", read, all)
		}
	})
}
