package backend

import (
	"testing"

	"github.com/coder/acp-go-sdk"

	"vibed/internal/model"
)

func TestAnAgentsUsageKeepsBothPartsOfTheCache(t *testing.T) {
	got := usageOf(&acp.Usage{InputTokens: 10, CachedReadTokens: new(int64(200)), CachedWriteTokens: new(int64(3000)), OutputTokens: 4})
	if want := (model.Usage{Input: 3210, Cached: 200, CacheWrite: 3000, Output: 4}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
