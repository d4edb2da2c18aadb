package spelling

import "testing"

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
