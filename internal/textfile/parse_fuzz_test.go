package textfile

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"plain\r\n", "\xef\xbb\xbfné", "\xff\xfea\x00\x00\xd8", "a\x00b\x00c\x00", "caf\xe9", "# coding: shift_jis\n\x82\xa0\xff"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Decode(data)
		if err != nil {
			return
		}
		if !utf8.ValidString(file.Text) || strings.Contains(file.Text, "\x00") {
			t.Errorf("%q is not text", file.Text)
		}
		if again, err := file.Encode(file.Text); err != nil || !bytes.Equal(again, data) {
			t.Errorf("it is written back as %q (%v)", again, err)
		}
	})
}

// A record may only put the old text back over what its own write has left.
func FuzzRecord(f *testing.F) {
	f.Add("1\nolW text", uint8(2), "old", "NEW text")
	f.Add("mine", uint8(9), "", "new")
	f.Fuzz(func(t *testing.T, found string, offset uint8, old, wanted string) {
		s := newSite(t)
		s.fill(found, false)
		err := record{[]byte(s.path), int(offset), []byte(old), []byte(wanted)}.rollBack()
		if now := s.text("f"); now != found && (err != nil || now != found[:offset]+old) {
			t.Errorf("%q became %q, error %v", found, now, err)
		}
	})
}
