package gcpseed

import (
	"bytes"
	"context"
	"errors"
	"slices"
)

// history reads payloads to tell the versions that tfsecrets added from everyone else's.
type history struct {
	seen           *view
	ownPlaceholder int64            // zero unless this run has added one
	payloads       map[int64][]byte // nil for a version that is not enabled

	// rightful is the version whose value should be served, or zero if all are placeholders.
	rightful int64
	// unclear is set if a person's value and an interrupted push's cannot be told apart.
	unclear bool
}

// readHistory finds the value that should be served: the newest one that no
// unfinished run has added. A pending real value counts only if nobody else's
// has arrived since that run looked. If the pending version is found on the way,
// its number goes into w.pending.
func (w *writer) readHistory(ctx context.Context) (*history, error) {
	h := &history{seen: w.seen, payloads: map[int64][]byte{}}
	if w.job.kind == placeholderValue {
		h.ownPlaceholder = w.own.number
	}
	p := &w.pending
	var others []int64 // the real values that arrived beside the pending one, newest first
	if p.mustNotCover() {
		sent, err := w.pendingPayload(ctx, h)
		if err != nil {
			return nil, err
		}
		for n := w.seen.latest.number; n >= p.Next; n-- {
			switch original, err := h.isOriginal(ctx, n); {
			case err != nil:
				return nil, err
			case !original:
			case n == p.Version, sent != nil && bytes.Equal(h.payloads[n], sent):
				p.Version = max(p.Version, n)
			default:
				others = append(others, n)
			}
		}
		// With the value in hand, not finding it shows that it never arrived. An unmarked value may just be another.
		accountedFor := !p.Shared && (p.Version > 0 || sent != nil && (p.Marker != "" || w.attempted))
		differs := func(n int64) bool { return !bytes.Equal(h.payloads[n], h.payloads[others[0]]) }
		h.unclear = !accountedFor && slices.ContainsFunc(others, differs)
	}
	if len(others) > 0 {
		h.rightful = others[0]
		return h, nil
	}
	for h.rightful = w.seen.latest.number; h.rightful > 0; h.rightful-- {
		if original, err := h.isOriginal(ctx, h.rightful); original || err != nil {
			return h, err
		}
	}
	return h, nil
}

// pendingPayload returns the value of the pending add, or nil if this run cannot know it.
func (w *writer) pendingPayload(ctx context.Context, h *history) ([]byte, error) {
	switch {
	case w.pending.Version > 0:
		return h.read(ctx, w.pending.Version)
	case w.job.kind != placeholderValue && w.job.marker == w.pending.Marker:
		return w.job.payload, nil
	}
	return nil, nil
}

func (h *history) read(ctx context.Context, n int64) ([]byte, error) {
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
func (h *history) isPlaceholder(n int64) bool {
	return n == h.ownPlaceholder || n == h.seen.record.Placeholder.Version || slices.Contains(h.seen.sent, digest(h.payloads[n]))
}

// isOriginal reports whether version n is neither a placeholder nor a copy that we put back on top.
func (h *history) isOriginal(ctx context.Context, n int64) (bool, error) {
	if _, err := h.read(ctx, n); err != nil || h.isPlaceholder(n) {
		return false, err
	}
	for _, source := range h.seen.copied {
		if first, err := h.firstCopy(ctx, source); err != nil || first == n {
			return false, err
		}
	}
	return true, nil
}

// firstCopy returns the version that put source back on top, or zero. Any
// later one with that payload is a person's choice.
func (h *history) firstCopy(ctx context.Context, source int64) (int64, error) {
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
