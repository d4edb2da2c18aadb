package model

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	firstBackOff = 500 * time.Millisecond
	// loadingPoll is the longest wait for a server that says it is loading its model.
	loadingPoll = 5 * time.Second
	// maxRetryAfter is the longest wait that is still better than telling the user.
	maxRetryAfter = 2 * time.Minute
)

// retries says how often a failure of this kind is worth another try.
func (k kind) retries() int {
	switch k {
	case unreachable, stalled:
		return 2
	case broken, troubled:
		return 4
	case limited:
		// The waits add up to over a minute, which is the span of most rate limits.
		return 7
	case loading:
		// About ten minutes.
		return 120
	default:
		return 0
	}
}

// wait says how long to wait before the next try, or returns the error to end with.
func (f *failure) wait(cause error, retries int) (time.Duration, error) {
	switch allowed := f.kind.retries(); {
	case allowed == 0:
		return 0, cause
	case f.retryAfter > maxRetryAfter:
		return 0, fmt.Errorf("%w (it asks to wait %s)", cause, f.retryAfter.Round(time.Second))
	case retries >= allowed:
		return 0, fmt.Errorf("%w (tried %d times)", cause, retries+1)
	case f.kind == loading:
		return max(f.retryAfter, min(firstBackOff<<min(retries, 4), loadingPoll)), nil
	}
	// The jitter keeps turns that failed together from coming back together.
	backOff := firstBackOff << retries
	return max(f.retryAfter, backOff+rand.N(backOff/4).Truncate(time.Millisecond)), nil
}

// retryAfter returns the wait that the headers ask for, or 0.
func retryAfter(header http.Header, now time.Time) time.Duration {
	const year = 365 * 24 * time.Hour
	number := func(name string, unit time.Duration) time.Duration {
		if n, err := strconv.ParseFloat(header.Get(name), 64); err == nil && n > 0 {
			return time.Duration(min(n*float64(unit), float64(year)))
		}
		return 0
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		// The server's own clock, if it tells it, keeps a wrong clock here from mattering.
		if sent, err := http.ParseTime(header.Get("Date")); err == nil {
			now = sent
		}
		return max(date.Sub(now), 0)
	}
	return max(number("Retry-After", time.Second), number("Retry-After-Ms", time.Millisecond))
}
