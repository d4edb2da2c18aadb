package tools

import (
	"context"

	"vibed/internal/output"
)

type limitKey struct{}

// WithLimit tells the tools that run under ctx how many characters of a result the model will get, so
// that one that can page stops there by itself.
func WithLimit(ctx context.Context, characters int) context.Context {
	return context.WithValue(ctx, limitKey{}, characters)
}

// Limit returns how many characters of a result the model will get. See [WithLimit].
func Limit(ctx context.Context) int {
	if limit, _ := ctx.Value(limitKey{}).(int); limit > 0 {
		return limit
	}
	return output.Limit
}

// pageBytes leaves room for the notes within the 30,000 characters of a result.
const pageBytes = 29_000

// pageSize leaves room for the notes within a result.
func pageSize(ctx context.Context) int {
	if limit, _ := ctx.Value(limitKey{}).(int); limit > 0 {
		return min(max(limit-300, 100), pageBytes)
	}
	return pageBytes
}
