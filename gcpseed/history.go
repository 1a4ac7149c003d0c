package gcpseed

import (
	"bytes"
	"context"
	"errors"
	"slices"
)

// history reads payloads to tell seeders' versions from everyone else's.
type history struct {
	seen     *view
	own      int64            // our own placeholder, or zero
	payloads map[int64][]byte // nil for a version that is not enabled
}

func (h history) read(ctx context.Context, n int64) ([]byte, error) {
	if payload, ok := h.payloads[n]; ok {
		return payload, nil
	}
	payload, err := h.seen.api.access(ctx, n)
	if err != nil && !errors.Is(err, errConflict) {
		return nil, err
	}
	h.payloads[n] = payload
	return payload, nil
}

// isPlaceholder needs version n to have been read.
func (h history) isPlaceholder(n int64) bool {
	return n == h.own || n == h.seen.record.Placeholder.Version || slices.Contains(h.seen.sent, digest(h.payloads[n]))
}

// firstCopy returns the version that put source back on top, or zero. Any
// later one with that payload is a person's choice.
func (h history) firstCopy(ctx context.Context, source int64) (int64, error) {
	for n := source; n <= h.seen.latest.number; n++ {
		payload, err := h.read(ctx, n)
		if err != nil {
			return 0, err
		}
		if n > source && payload != nil && bytes.Equal(payload, h.payloads[source]) {
			return n, nil
		}
	}
	return 0, nil
}

// newestForeign returns the newest version that no seeder added, or zero.
func (h history) newestForeign(ctx context.Context) (int64, error) {
	for n := h.seen.latest.number; n > 0; n-- {
		if _, err := h.read(ctx, n); err != nil {
			return 0, err
		}
		ours := h.isPlaceholder(n)
		for _, source := range h.seen.copied {
			first, err := h.firstCopy(ctx, source)
			if err != nil {
				return 0, err
			}
			ours = ours || n == first
		}
		if !ours {
			return n, nil
		}
	}
	return 0, nil
}
