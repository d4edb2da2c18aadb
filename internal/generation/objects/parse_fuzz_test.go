package objects

import (
	"bytes"
	"os"
	"testing"
)

// Whatever its file holds, an object is read right or not at all, and storing it again mends it.
func FuzzObject(f *testing.F) {
	f.Add([]byte("text\n"), stored(nil, []byte("blob 5\x00other")))
	f.Add([]byte{}, []byte{0x78, 0x01, 0xff})
	s := New(f.TempDir())
	f.Fuzz(func(t *testing.T, data, file []byte) {
		path := s.loosePath(Hash(data))
		defer os.Remove(path)
		if err := WriteFile(path, file); err != nil {
			t.Fatal(err)
		}
		if got, err := s.Get(Hash(data)); err == nil && !bytes.Equal(got, data) {
			t.Errorf("read %q", got)
		}
		id, err := s.Put(data)
		if got, failed := s.Get(id); err != nil || failed != nil || !bytes.Equal(got, data) {
			t.Errorf("after Put (%v): %q (%v)", err, got, failed)
		}
	})
}
