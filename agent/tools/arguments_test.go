package tools

import (
	"strings"
	"testing"
)

func TestFileArgumentsAsModelsWriteThem(t *testing.T) {
	for _, raw := range []string{
		`{"path":"f","old_string":"a","new_string":"b","replace_all":true}`,
		`{"file_path":"./f","old_str":"a","new_str":"b","allow_multiple":"True","instruction":"x"}`,
		`{"filePath":"f","path":null,"oldString":"a","newText":"b","replaceAll":1}`,
		`"{\"path\":\"f\",\"old_string\":\"a\",\"new_string\":\"b\",\"replace_all\":true}"`,
	} {
		s := fileSiteWith(t, map[string]string{"f": "a a"})
		action, err := s.tools["edit"].Prepare([]byte(raw))
		s.must(err)
		_, err = action.Run(t.Context(), nil)
		s.must(err)
		s.wantFile("f", "b b")
	}
}

func TestFileArgumentsThatCannotBeUnderstood(t *testing.T) {
	s := fileSiteWith(t, nil)
	for _, c := range []struct{ tool, raw, want string }{
		{"edit", `{"path":"f","old_str`, "not a JSON object"},
		{"edit", `[]`, "not a JSON object"},
		{"edit", `null`, "path is missing"},
		{"edit", `{"path":"f","old_string":"a"}`, "new_string is missing"},
		{"edit", `{"path":"f","old_string":"a","new_string":null}`, "new_string is missing"},
		{"edit", `{"path":"f","old_string":"a","new_string":"b","replace_all":"all"}`, "true or false"},
		{"edit", `{"path":"f","old_string":"a","oldString":"c","new_string":"b"}`, "given twice"},
		{"write_file", `{"path":"f"}`, "content is missing"},
		{"write_file", `{"path":"f","content":{"a":1}}`, "must be a string"},
		{"read_file", `{"path":"f","offset":1e30}`, "whole number"},
		{"read_file", `{"path":"f","limit":"NaN"}`, "whole number"},
		{"read_file", `{"path":"f","start_line":5,"end_line":2}`, "before the first line"},
	} {
		if _, err := s.tools[c.tool].Prepare([]byte(c.raw)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: error %v, want %q", c.raw, err, c.want)
		}
	}
}

func FuzzLists(f *testing.F) {
	f.Add([]byte(`{"todos":[{"text":"a\nb","status":"done"},"c"],"options":"[1, true, null, {\"label\":\"x\"}, []]"}`))
	f.Fuzz(func(t *testing.T, raw []byte) {
		todos, _ := parseTodos(raw)
		lines := parseArguments(raw).options()
		if len(todos) > maxTodos || len(lines) > maxOptions {
			t.Errorf("%d items and %d options", len(todos), len(lines))
		}
		for _, todo := range todos {
			lines = append(lines, todo.Text, todo.Status)
		}
		for _, line := range lines {
			if line == "" || strings.ContainsAny(line, "\n\x1b") {
				t.Errorf("%q is no line", line)
			}
		}
	})
}
