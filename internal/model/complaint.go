package model

import (
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const maxComplaint = 64 << 10

// refusal reads a response whose status is not one of success.
func refusal(response *http.Response) *failure {
	// A body that breaks off still leaves the status to go by.
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxComplaint))
	f := complaint(response.StatusCode, body)
	f.retryAfter = max(f.retryAfter, retryAfter(response.Header, time.Now()))
	if to, err := response.Location(); err == nil && f.kind == badAddress {
		f.words = "moved to " + to.Scheme + "://" + to.Host + to.Path
	}
	return f
}

// complaint reads an error in any of the shapes that servers use. The status is 0 for one that came
// inside a stream.
func complaint(status int, body []byte) *failure {
	var said statement
	var value any
	if json.Unmarshal(body, &value) == nil {
		said.read(value)
	} else if text := strings.TrimSpace(string(body)); !strings.HasPrefix(text, "<") {
		said.words = []string{text}
	}
	f := &failure{status: status, words: strings.Join(said.words, "; "), body: string(body), retryAfter: said.delay}
	if status == 0 {
		f.status = said.status
	}
	f.kind = classify(f.status, strings.ToLower(strings.Join(said.labels, " ")), strings.ToLower(f.words))
	return f
}

// A statement is what an error's JSON says, wherever in it.
type statement struct {
	words  []string // for people
	labels []string // for programs: types and codes
	status int
	delay  time.Duration
}

func (s *statement) read(value any) {
	switch value := value.(type) {
	case string:
		if !blank(value) {
			s.words = append(s.words, value)
		}
	case []any:
		for _, item := range value {
			s.read(item)
		}
	case map[string]any:
		s.readObject(value)
	}
}

func (s *statement) readObject(object map[string]any) {
	for _, field := range []string{"type", "code", "status"} {
		switch label := object[field].(type) {
		case string:
			s.labels = append(s.labels, label)
			if status, err := strconv.Atoi(label); err == nil && status >= 400 && status < 600 {
				s.status = status
			}
		case float64:
			if label >= 400 && label < 600 {
				s.status = int(label)
			}
		}
	}
	if text, ok := object["retryDelay"].(string); ok {
		s.delay, _ = time.ParseDuration(text)
	}
	// A validator names the field at fault in loc, and OpenRouter passes the maker's error on in
	// metadata.raw.
	for _, field := range []string{"error", "message", "detail", "details", "msg", "loc", "metadata", "raw"} {
		s.read(object[field])
	}
}

// classify goes by the labels first, then the status, then the wording, which changes most.
func classify(status int, labels, words string) kind {
	switch {
	case containsAny(labels, "exceed_context_size", "context_length_exceeded", "context_window_exceeded", "request_too_large"):
		return overflow
	case containsAny(labels, "insufficient_quota", "billing_error"), status == http.StatusPaymentRequired, containsAny(words, "credit balance is too low"):
		return noCredit
	case containsAny(words, "does not support tools", "that support tool use"):
		return noTools
	case containsAny(words, "requires more system memory"):
		return noMemory
	case status == http.StatusServiceUnavailable && containsAny(words, "loading model"):
		return loading
	case containsAny(labels, "model_not_found", "invalid_model"):
		return badModel
	case containsAny(labels, "invalid_api_key", "authentication_error"), status == http.StatusUnauthorized:
		return badKey
	case containsAny(labels, "rate_limit") && status != http.StatusRequestEntityTooLarge, status == http.StatusTooManyRequests:
		return limited
	case status == http.StatusRequestEntityTooLarge, saysOverflow(words):
		return overflow
	case status >= 500 && status != http.StatusNotImplemented, status == http.StatusRequestTimeout, status == http.StatusConflict:
		return troubled
	case containsAny(words, "api key", "api_key", "api-key") && containsAny(words, "invalid", "valid api", "not valid", "incorrect", "expired", "missing"):
		return badKey
	case saysNoModel(status, words):
		return badModel
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status >= 300 && status < 400:
		return badAddress
	case status == 0 && !containsAny(labels, "invalid_request"):
		return troubled
	default:
		return refused
	}
}

func saysOverflow(words string) bool {
	return containsAny(words, "prompt is too long", "prompt too long", "input is too long", "maximum prompt length",
		"maximum context", "maximum model length", "reduce the length of the messages", "exceeds the maximum number of tokens") ||
		containsAny(words, "context length", "context window", "context size", "context limit", "token limit") &&
			containsAny(words, "exceed", "too long", "too large", "greater than", "larger than", "longer than", "overflow")
}

func saysNoModel(status int, words string) bool {
	return containsAny(words, "invalid model", "unknown model", "not a valid model", "no such model", "model not exist") ||
		status == http.StatusNotFound && strings.HasPrefix(words, "model:") ||
		strings.Contains(words, "model") && containsAny(words, "not found", "does not exist")
}
