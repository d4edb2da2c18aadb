package spelling

import (
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func TestMeant(t *testing.T) {
	names := []string{"gc", "mode", "model", "base_url"}
	for typed, want := range map[string]string{
		"MODE": "mode", "modle": "model", "mdoe": "mode", "mod": "mode", "base-url": "base_url", "baseUrl": "base_url",
		"GC": "gc", "go": "", "made up": "", "": "",
	} {
		if got := Meant(typed, names); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func FuzzTOML(f *testing.F) {
	f.Add("a = 1\nb = “c”")
	f.Add("a = [\n")
	f.Fuzz(func(t *testing.T, text string) {
		if err := toml.Unmarshal([]byte(text), new(map[string]any)); err != nil {
			if line, reason := TOML(text, err); reason == "" || line > strings.Count(text, "\n")+1 {
				t.Errorf("line %d: %q", line, reason)
			}
		}
	})
}
