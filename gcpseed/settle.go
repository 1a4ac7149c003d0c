package gcpseed

import (
	"bytes"
	"context"
	"time"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"

	"tfsecrets/internal/fault"
)

// settle accounts for the versions that we or an interrupted run may have added.
// If one went in over a person's value, it puts that value back on top.
func (w *writer) settle(ctx context.Context) result {
	readable, err := w.seen.findTrueLatest(ctx)
	if err != nil {
		return failed(err)
	}
	if !readable {
		return w.settleWithoutReading(ctx)
	}
	h, err := w.readHistory(ctx)
	if err != nil {
		return failed(err)
	}
	top := w.seen.latest
	var found finding
	switch rightful := h.payloads[h.rightful]; {
	case h.unclear:
		return failed(w.doubtError())
	case h.payloads[top.number] == nil && (h.rightful == 0 || h.rightful == top.number):
		// The latest version is not served, and it covers no real value.
		if w.job.kind == pushedValue {
			return w.decide(ctx)
		}
		return failed(w.unusableError("disabled or destroyed"))
	case h.rightful == 0:
		// There are only placeholders, so the latest one is recorded as such.
		found.placeholder = placeholder{Version: top.number, Created: top.created}
	case rightful == nil && h.isPlaceholder(top.number):
		// The covered value is disabled or destroyed. Whoever did that meant nothing to be served.
		return failed(w.coversUnusableError(top.number, w.withdraw(ctx, top), h.rightful))
	case rightful != nil && !bytes.Equal(rightful, h.payloads[top.number]):
		// A real value is covered, so a copy of it goes on top.
		w.seen.copied, w.unsettledFrom = union(w.seen.copied, []int64{h.rightful}), h.rightful
		return w.claimAndAdd(ctx, rightful)
	case h.rightful == w.pending.Version && !w.pending.Generated:
		// The pending push arrived, and its value is the right one to serve.
		found.pushed = pushed{Version: top.number, Created: top.created, Marker: w.pending.Marker}
	}
	if h.rightful > 0 && !bytes.Equal(h.payloads[top.number], w.job.payload) {
		w.yielded = true
		if h.rightful < top.number && w.attempted {
			w.api.notify(": someone added a real value at the same time, so that value was added again to make it the latest")
		}
	}
	if err := w.conclude(ctx, found); err != nil {
		return failed(err)
	}
	if w.seen.record.Claim.held() {
		return lookAgain // another run has claimed the secret meanwhile
	}
	return w.decide(ctx)
}

// settleWithoutReading does what can be done without permission to read payloads.
func (w *writer) settleWithoutReading(ctx context.Context) result {
	r, latest := w.seen.record, w.seen.latest
	switch {
	case w.own.number > 0 && w.job.kind == placeholderValue:
		return failed(w.placeholderCoversError(w.own.number, w.withdraw(ctx, w.own)))
	case w.own.number > 0 && w.own.number == w.pending.Next+1 && r.Placeholder.Version == w.pending.Next && !r.Placeholder.Covers:
		return w.finishOwn(ctx) // only a seeder got in first
	case w.own.number > 0:
		// Our value is a real one, so it is left enabled. If the record fails, the claim stays and tells the same.
		_ = w.conclude(ctx, finding{doubt: w.pending})
		return failed(w.pushCoversError(w.own.number))
	case w.seen.covers():
		return failed(w.doubtError())
	case r.isPlaceholder(latest), latest.state != pb.SecretVersion_ENABLED, !r.seedInDoubt(latest) && !w.sentPlaceholder():
		// The latest version is a known placeholder, is not served, or cannot be ours. So it hides nothing.
	case latest.number == 1:
		w.api.notify(": a seed was interrupted, so it is not known whether version 1 is a placeholder; " +
			"to settle that, run seed with secretmanager.versions.access, or add a value")
	default:
		return failed(w.doubtError())
	}
	return w.decide(ctx)
}

func (w *writer) sentPlaceholder() bool { return w.attempted && w.job.kind == placeholderValue }

// withdraw disables our placeholder, so that a service fails to start rather than use it.
func (w *writer) withdraw(ctx context.Context, ours version) (disabled bool) {
	disableErr := w.api.disable(ctx, ours.number)
	// If this fails the claim stays, and the next run reports the doubt.
	_ = w.seen.endClaim(ctx, finding{placeholder: placeholder{Version: ours.number, Created: ours.created, Covers: true}})
	return disableErr == nil
}

// doubtError reports a version that may lie over a real value, when this run cannot mend that.
func (w *writer) doubtError() error {
	r, latest := w.seen.record, w.seen.latest
	settled := r.Claim.end().Add(clockSlack).UTC().Format(time.RFC3339)
	switch {
	case r.placeholderCovers(latest):
		return w.placeholderCoversError(latest.number, latest.state != pb.SecretVersion_ENABLED)
	case w.pending.Version == latest.number && !w.pending.Shared:
		return w.pushCoversError(latest.number)
	case w.pending.mustNotCover():
		return fault.New("a push was interrupted, and its value may hide one that someone added at the same time; "+
			"versions %d to %d are intact", w.pending.Next, latest.number).
			Hint("run the same push again with secretmanager.versions.access, which repairs this; or choose the right value, " +
				"and push it with overwrite")
	}
	return fault.New("a seed was interrupted, and version %d may be its placeholder, which would hide a real value", latest.number).
		Hint("run seed with secretmanager.versions.access, which repairs this; or add the real value again after %s", settled)
}

func placeholderFate(disabled bool) string {
	if disabled {
		return "has been disabled"
	}
	return "is still being served, since it could not be disabled (secretmanager.versions.disable)"
}

func (w *writer) coversUnusableError(ours int64, disabled bool, theirs int64) error {
	return fault.New("someone added a value just before the placeholder, version %d, which %s; "+
		"their value, in version %d, is disabled or destroyed, so it was not added again", ours, placeholderFate(disabled), theirs).
		Hint("add the right value with `%s`", w.api.addCommand())
}

func (w *writer) placeholderCoversError(ours int64, disabled bool) error {
	return fault.New("someone added a value just before the placeholder, version %d, which %s; the value in version %d is intact",
		ours, placeholderFate(disabled), ours-1).
		Hint("add the real value again with `%s`, or run seed with secretmanager.versions.access, which does that for you", w.api.addCommand())
}

func (w *writer) pushCoversError(ours int64) error {
	return fault.New("someone added version %d just before this run added version %d; their value is intact, but is no longer the latest", ours-1, ours).
		Hint("add the right value again with `%s`, or run again with secretmanager.versions.access, which makes the value of version %d the latest again",
			w.api.addCommand(), ours-1)
}
