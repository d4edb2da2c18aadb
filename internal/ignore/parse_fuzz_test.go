package ignore

import (
	"encoding/binary"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
)

// index spells paths as version 2 does.
func index(paths []string) []byte {
	data := binary.BigEndian.AppendUint32([]byte("DIRC\x00\x00\x00\x02"), uint32(len(paths)))
	for _, name := range paths {
		entry := append(make([]byte, 62), name...)
		data = append(append(data, entry...), make([]byte, 8-len(entry)%8)...)
	}
	return append(data, make([]byte, 20)...)
}

func FuzzIndex(f *testing.F) {
	f.Add(index([]string{"a", "dir/b"}), uint16(90))
	f.Add([]byte("DIRC\x00\x00\x00\x04\xff\xff\xff\xff"), uint16(0))
	f.Add([]byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x00link\x00\x00\x00\x10\x00\x00\x00\x00\x00\x00\x00\x01\xff\xff\xff\xff\xff\xff\xff\xff"), uint16(70))
	f.Fuzz(func(t *testing.T, data []byte, cut uint16) {
		if _, link := parseIndex(data, 20); link != nil && len(link.bitmap(int(cut))) < int(cut) {
			t.Error("the bitmap is short")
		}
		paths := strings.Split(string(data[:min(len(data), maxPath)]), "\x00")
		whole := index(paths)
		if got, _ := parseIndex(whole, 20); !slices.Equal(got, paths) {
			t.Errorf("read %q, want %q", got, paths)
		}
		if got, _ := parseIndex(whole[:int(cut)%len(whole)], 20); !slices.Equal(got, paths[:len(got)]) {
			t.Errorf("a truncated index gave %q, of %q", got, paths)
		}
	})
}

func FuzzGitSettings(f *testing.F) {
	f.Add("[core]\n\texcludesFile = \"~/a b\" ; why\n[includeIf \"gitdir:x\\\"\"]\npath=a\\\nb\nflag", "a \"b\" # c\\")
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	f.Fuzz(func(t *testing.T, text, value string) {
		for range settings(text) {
			continue // it only has to end
		}
		if got := maps.Collect(settings("[A]\r\nKey = \"" + quote(value) + "\" # why\n")); len(got) != 1 || got["a.key"] != value {
			t.Errorf("read %q", got)
		}
	})
}

func FuzzRules(f *testing.F) {
	f.Add("*.[oa]", "main.o")
	f.Add("!/a/**/[[:upper:]]?\\ /", "B1 ")
	f.Fuzz(func(t *testing.T, line, name string) {
		r, ok := parseRule(line, false)
		if !ok || name == "" || strings.Contains(name, "/") {
			return
		}
		matches := matchName(r.name, name, false)
		if found := (&ruleFile{rules: []rule{r}}).lastMatch("", name, true) != nil; !r.anchored && found != matches {
			t.Errorf("the shortcut says %v, and the pattern %v", found, matches)
		}
		plain := !strings.ContainsFunc(r.name+name, func(c rune) bool { return c >= 0x80 || c == '[' })
		if want, err := path.Match(r.name, name); plain && err == nil && matches != want {
			t.Errorf("got %v, and path.Match %v", matches, want)
		}
	})
}
