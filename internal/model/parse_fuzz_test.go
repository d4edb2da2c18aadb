package model

import (
	"net/http"
	"testing"
	"time"
)

func FuzzComplaint(f *testing.F) {
	f.Add(uint16(400), `{"error":{"code":"400","message":"maximum context length is 8,192 tokens","details":[{"retryDelay":"3s"}]}}`, "1e400")
	f.Add(uint16(0), `<html>n_ctx: 99999999999999999999`, "Wed, 21 Oct 2026 07:28:00 GMT")
	f.Fuzz(func(t *testing.T, status uint16, body, after string) {
		failed := complaint(int(status), []byte(body))
		if status != 0 && failed.status != int(status) {
			t.Errorf("the status became %d", failed.status)
		}
		if window := namedWindow(body); window != 0 && (window < MinWindow || window > MaxWindow) {
			t.Errorf("the window is %d", window)
		}
		failed.retryAfter = max(failed.retryAfter, retryAfter(http.Header{"Retry-After": {after}}, time.Unix(1e9, 0)))
		if wait, err := failed.wait(failed, 0); err == nil && (wait <= 0 || wait > maxRetryAfter) {
			t.Errorf("it would wait %s", wait)
		}
	})
}
