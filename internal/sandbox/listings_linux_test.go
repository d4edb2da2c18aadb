package sandbox

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func TestAListingFollowsItsFolder(t *testing.T) {
	dir := t.TempDir()
	var l listings
	files := 0
	add := func() {
		files++
		if err := os.WriteFile(filepath.Join(dir, strconv.Itoa(files)), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	modified := func() time.Time {
		info, _ := os.Stat(dir)
		return info.ModTime()
	}
	for range 20 { // many of them within one tick
		if add(); len(l.names(dir)) != files {
			t.Fatalf("%d files were listed as %q", files, l.names(dir))
		}
	}
	later := time.Now().Add(time.Hour)
	if l.namesAt(dir, later); (len(l.known) == 1) != isLocal(dir) {
		t.Errorf("%d listings are kept of a folder that has long been the same", len(l.known))
	}
	for was := modified(); modified().Equal(was); {
		add()
	}
	if got := l.namesAt(dir, later); len(got) != files {
		t.Errorf("%d files were listed as %q", files, got)
	}
}
