package tools

import (
	"encoding/json"
	"strconv"
	"testing"
	"unicode/utf8"
)

func FuzzArguments(f *testing.F) {
	f.Add(`{"File_Path":"a","limit":"1e3","all":"True","file_path":null}`, int32(-7))
	f.Add(`"{\"path\":[1]}"`, int32(1e9))
	f.Fuzz(func(t *testing.T, text string, n int32) {
		odd := parseArguments(json.RawMessage(text))
		odd.text(pathNames...)
		odd.flag("all")
		if limit := odd.number("limit"); limit < -1e9 || limit > 1e9 {
			t.Errorf("the number is %d", limit)
		}
		if !utf8.ValidString(text) {
			return
		}
		n %= 1e9
		once, _ := json.Marshal(map[string]string{"FILE_PATH": text, "limit": strconv.Itoa(int(n))})
		twice, _ := json.Marshal(string(once))
		for _, raw := range []json.RawMessage{once, twice} {
			if a := parseArguments(raw); a.required(pathNames...) != text || a.number("limit") != int(n) || a.err != nil {
				t.Errorf("%s is misread (%v)", raw, a.err)
			}
		}
	})
}
