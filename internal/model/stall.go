package model

import (
	"fmt"
	"strconv"
	"time"
)

const stallVariable = "VIBED_STALL_SECONDS"

// Stall says how long something other than a hosted provider may make no progress.
func Stall(env []string) (time.Duration, error) {
	return patienceOf(endpoint{provider: &provider{}, env: env})
}

// patienceOf says how long a reply may make no progress. Reasoning models think in silence, and a
// server of the user's own may have to load the model and read the prompt on a CPU.
func patienceOf(e endpoint) (time.Duration, error) {
	text, _ := firstSet(e.env, stallVariable)
	if text == "" {
		if e.provider.hosted() {
			return 5 * time.Minute, nil
		}
		return 10 * time.Minute, nil
	}
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds > 0 && seconds <= 86400 {
		return time.Duration(seconds * float64(time.Second)), nil
	}
	return 0, fmt.Errorf("%s is %q, but must be a number above 0 and at most 86400", stallVariable, text)
}
