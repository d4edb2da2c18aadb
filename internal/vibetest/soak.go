package vibetest

import (
	"hash/fnv"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"testing"
)

// Rounds picks how often a seeded test goes round: quick, or long with VIBED_SOAK=1.
func Rounds(quick, long int) int {
	if os.Getenv("VIBED_SOAK") == "1" {
		return long
	}
	return quick
}

// seed is shared by all tests of a run, so that one number replays them all.
var seed = sync.OnceValues(func() (uint64, error) {
	if text := os.Getenv("VIBED_SEED"); text != "" {
		return strconv.ParseUint(text, 10, 64)
	}
	return rand.Uint64N(1e9), nil
})

// Random logs the run's seed, which VIBED_SEED sets, and returns numbers that follow from it and from the
// test's name. So a test draws the same alone as among others. They are not for several goroutines.
func Random(t testing.TB) *rand.Rand {
	t.Helper()
	number, err := seed()
	if err != nil {
		t.Fatalf("VIBED_SEED must be a whole number: %v", err)
	}
	t.Logf("replay with VIBED_SEED=%d", number)
	name := fnv.New64a()
	name.Write([]byte(t.Name()))
	return rand.New(rand.NewPCG(number, name.Sum64()))
}
