package generation

import (
	"os"
	"strings"
	"testing"
)

func FuzzPackedRefs(f *testing.F) {
	f.Add("# pack-refs with: peeled\r\n1111 refs/heads/main-2\r\n^2222\r\n", "main")
	f.Add("3333 refs/heads/é", "e")
	f.Fuzz(func(t *testing.T, others, branch string) {
		ref := "refs/heads/" + strings.Join(strings.Fields(branch), "-")
		if found := packedRef(others, ref); strings.Contains(others, ref) {
			return
		} else if found != "unborn" {
			t.Errorf("found %q for a branch that is not there", found)
		}
		if found := packedRef(others+"\nabcd "+ref+"\r\n"+others, ref); found != "abcd" {
			t.Errorf("found %q", found)
		}
	})
}

// Whatever follows the whole lines of a turn's journal, the recovery ends it and changes no file.
func FuzzJournal(f *testing.F) {
	f.Add(`{"changes":[{"path":"b","after":{"mo`)
	f.Add(`{"changes":[{"path":"../b","after":{"mode":420}}],"writing":"disk"}` + "\n\x00\x00")
	f.Add(`{"commands":true}` + "\n" + `{"saved":[{"path":"a","unsure":true}]}` + "\n" + `{"time":"2020-01-01T00:00:00Z"}`)
	f.Fuzz(func(t *testing.T, rest string) {
		w := newWorld(t, files{"a": "old\n"})
		turn := w.begin().edit("a", "new\n")
		left := w.disk()
		_, err := turn.journal.WriteString(rest)
		must(t, err)
		turn.crash()
		w.wantDisk(left)
		if g := w.summary(1); g.Reason != Crashed {
			t.Errorf("the generation is %+v", g)
		}
		if _, err := os.Stat(w.store.path(journals, 1)); err == nil {
			t.Error("the journal is left")
		}
	})
}
