package gcpseed

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"
)

// This file claims a secret and adds one version: the job's payload, or a copy
// of a value that has to go back on top.

// unansweredAdd may yet appear, until landsBy, as a version numbered over above.
type unansweredAdd struct {
	payload []byte
	above   int64
	landsBy time.Time
}

// addOwn adds the job's payload, and creates the secret if need be.
func (w *writer) addOwn(ctx context.Context) result {
	if w.job.kind != placeholderValue {
		w.setPending()
	}
	if w.seen.meta != nil {
		return w.claimAndAdd(ctx, w.job.payload)
	}
	claim := func() string { return w.claimed().encode(nil) }
	if w.job.kind == pushedValue {
		// A push needs no permission to update, and without that it could never end this claim.
		claim = func() string { return "" }
	}
	if created, err := w.seen.create(ctx, w.job.spec, claim); !created {
		return lookAgain.unless(err)
	}
	if w.job.kind == pushedValue {
		w.api.notify(" did not exist, so it was created") // its id may be a mistyped key
	}
	return w.claimAndAdd(ctx, w.job.payload)
}

// setPending describes the real value that is about to be added, for our claim.
func (w *writer) setPending() {
	if w.job.overwrite && w.seen.state() == Unknown {
		w.inheritedDoubt = true
		return
	}
	earlier := w.pending
	w.pending = pending{
		Next: w.seen.latest.number + 1, Marker: w.job.marker, Generated: w.job.kind == generatedValue, Overwrite: w.job.overwrite,
	}
	// If an interrupted run expected the same number for another value, its add may have been applied
	// and be hidden by a list that lags. A run that may not read cannot rule that out, so it sets Shared.
	foreign := w.seen.record.Claim.Owner != w.owner && !w.attempted && (earlier.Marker == "" || earlier.Marker != w.job.marker)
	w.pending.Shared = earlier.Next == w.pending.Next && (earlier.Shared || foreign && w.seen.mayNotRead)
}

func (w *writer) claimed() record {
	r := w.seen.record
	r.Claim = claim{w.owner, time.Now().Add(claimLife).Unix()}
	r.Sent, r.Copied, r.Pending = w.seen.sent, w.seen.copied, w.pending
	if w.job.kind == placeholderValue {
		r.Sent = union(slices.Clone(r.Sent), []string{digest(w.job.payload)})
	}
	return r
}

// holdsClaim reports whether our claim is stored, describes the add, and will outlast it.
func (w *writer) holdsClaim() bool {
	r := w.seen.record
	stored := w.seen.metaIsOwnWrite && r.Claim.Owner == w.owner
	describes := slices.Equal(r.Copied, w.seen.copied) && r.Pending == w.pending
	return stored && describes && time.Until(r.Claim.end()) > callTimeout+2*time.Second
}

// claimAndAdd looks once more between the claim and the add, unless that has
// already outlasted a claim, as it would every time on a slow API.
func (w *writer) claimAndAdd(ctx context.Context, payload []byte) result {
	mayGoUnclaimed := w.job.kind == pushedValue && !w.job.sync
	w.unclaimed = w.unclaimed || mayGoUnclaimed && w.seen.record.unreadable
	if w.unclaimed || w.holdsClaim() {
		return w.add(ctx, payload)
	}
	before, looked := w.seen.record.Claim, time.Now()
	if before.held() && before.Owner != w.owner {
		w.expectUnsettled()
	}
	claimed, err := w.seen.annotate(ctx, annotationKey, func() string { return w.claimed().encode(w.seen.meta) })
	if errors.Is(err, errDenied) && mayGoUnclaimed {
		w.api.client.notifyOnce("without secretmanager.secrets.update, push cannot keep other runs away or record its versions for sync")
		w.unclaimed = true
		return w.add(ctx, payload)
	}
	firstClaim, stale := before.Owner != w.owner, time.Since(looked) > callTimeout
	if !claimed || firstClaim || stale || !w.holdsClaim() {
		return lookAgain.unless(err)
	}
	return w.add(ctx, payload)
}

func (w *writer) add(ctx context.Context, payload []byte) result {
	if ctx.Err() != nil {
		return failed(ctx.Err())
	}
	steady, cancel := outlastInterrupt(ctx)
	defer cancel()
	isOwn, expected := bytes.Equal(payload, w.job.payload), w.seen.latest.number+1
	added, err := w.api.add(steady, payload)
	if err == nil || errors.Is(err, ErrUnavailable) || ctx.Err() != nil {
		w.attempted = w.attempted || isOwn
		w.expectUnsettled()
	}
	if err != nil {
		return w.afterFailedAdd(ctx, payload, err)
	}
	w.seen.noteVersion(added)
	if isOwn {
		w.own = added
		if w.job.kind != placeholderValue {
			w.pending.Version = added.number
		}
	}
	var r result
	switch {
	case isOwn && (added.number == expected || w.job.overwrite):
		r = w.finishOwn(steady) // either nobody got in first, or this overwrite is allowed to cover their value
	case w.unclaimed:
		r = lookAgain // what got in may be the placeholder of a seeder that is still at work
	default:
		r = w.settle(steady)
	}
	return r.unless(reasonFor(ctx, r.err))
}

// finishOwn records our version, which covers nothing that it should not.
func (w *writer) finishOwn(ctx context.Context) result {
	switch w.job.kind {
	case placeholderValue:
		return done(Seeded).unless(w.conclude(ctx, finding{placeholder: placeholder{Version: w.own.number, Created: w.own.created}}))
	case generatedValue:
		return done(Seeded).unless(w.conclude(ctx, finding{}))
	}
	return done(Added).unless(w.conclude(ctx, finding{pushed: pushed{w.own.number, w.own.created, w.job.marker}}))
}

func (w *writer) afterFailedAdd(ctx context.Context, payload []byte, addErr error) result {
	switch {
	case ctx.Err() != nil:
		return failed(ctx.Err())
	case errors.Is(addErr, errNoAnswer) && !w.unclaimed:
		w.unanswered = unansweredAdd{payload, w.seen.latest.number, w.seen.record.Claim.end()}
	case errors.Is(addErr, errNoAnswer):
		w.unanswered = unansweredAdd{payload, w.seen.latest.number, time.Now().Add(callTimeout)}
	case errors.Is(addErr, errServerError):
		// It is over, one way or the other, but lists need a moment to show which.
		w.unanswered = unansweredAdd{payload, w.seen.latest.number, time.Now().Add(2 * time.Second)}
	}
	return lookAgain.unless(w.api.client.awaitRetry(ctx, &w.retries, addErr))
}

// awaitUnanswered pauses, unless the unanswered add has shown up.
func (w *writer) awaitUnanswered(ctx context.Context) error {
	readable, err := w.seen.findTrueLatest(ctx)
	if err != nil {
		return err
	}
	if readable && w.seen.latest.number > w.unanswered.above {
		if top, err := w.api.access(ctx, w.seen.latest.number); err == nil && bytes.Equal(top, w.unanswered.payload) {
			w.unanswered = unansweredAdd{}
			return nil
		}
	}
	return w.seen.pace.pause(ctx, 2*time.Second)
}

// outlastInterrupt gives an add that has begun a moment to be recorded after Ctrl-C.
func outlastInterrupt(ctx context.Context) (context.Context, func()) {
	steady, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		if errors.Is(ctx.Err(), context.Canceled) {
			_ = sleep(steady, 3*time.Second) // ends early when the work is done
		}
		cancel()
	})
	return steady, func() { stop(); cancel() }
}

// reasonFor reports a timeout as one, though it reached the work as a cancellation.
func reasonFor(ctx context.Context, err error) error {
	if errors.Is(err, context.Canceled) && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}
