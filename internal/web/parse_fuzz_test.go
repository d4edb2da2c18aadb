package web

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func FuzzBody(f *testing.F) {
	for _, seed := range []string{"", "\ufeff {\"text\":\"a\"}\r\n", `{"text":1}`, "null", "[]", `{"text":"a"}{}`, "-1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		var into struct{ Text string }
		err := decode(httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)), &into)
		bare := strings.TrimSpace(strings.TrimPrefix(body, "\ufeff"))
		isObject := bare == "" || (bare[0] == '{' && json.Valid([]byte(bare)))
		if (err == nil && !isObject) || (err != nil && statusOf(err) != http.StatusBadRequest) {
			t.Errorf("it gave %v", err)
		}
		if n, err := seq("since", body); err == nil && n < 0 {
			t.Errorf("the cursor is %d", n)
		}
	})
}
