package gcpseed

import (
	"context"
	"errors"
	"slices"
	"time"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"

	"tfsecrets/internal/fault"
)

// maxConflicts bounds the rounds lost to other writers or to lagging reads.
const maxConflicts = 14

// view is what one run knows of one secret. Reads may go back in time, so it
// keeps the most that it has learned.
type view struct {
	api secretAPI

	meta   *pb.Secret // nil while the secret seems absent
	record record     // the annotation in meta
	latest version
	sent   []string // the record's Sent and Copied, from all the reads so far
	copied []int64

	metaIsOwnWrite bool // meta is the reply to our own write, so it does not lag
	knownToExist   bool // even if a list that lags says otherwise
	mayNotRead     bool // a request for a payload was denied
	conflicts      int
	pace           backoff

	watchedClaim claim
	watchEnds    time.Time
}

// look reads the versions before the secret: a claim is written before its
// version is added, so in this order only a read that lags can show the version without the claim.
func (v *view) look(ctx context.Context) error {
	listed, err := v.api.versions(ctx, func(newest version) bool {
		v.noteVersion(newest)
		return false
	})
	if err != nil || v.metaIsOwnWrite || !listed && !v.knownToExist {
		return err
	}
	return v.readSecret(ctx)
}

func (v *view) readSecret(ctx context.Context) error {
	meta, err := v.api.get(ctx)
	if meta != nil {
		v.noteSecret(meta)
	}
	return err
}

func (v *view) noteVersion(found version) {
	if found.number >= v.latest.number {
		v.latest = found
	}
}

func (v *view) noteSecret(meta *pb.Secret) {
	v.meta, v.record = meta, recordOf(meta)
	v.latest = v.record.atLeast(v.latest)
	v.sent, v.copied = union(v.sent, v.record.Sent), union(v.copied, v.record.Copied)
}

func union[T comparable](a, b []T) []T {
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(a, item)
		}
	}
	return a
}

// findTrueLatest gets past a list that lags by asking for payloads by number.
// It learns nothing, and reports false, if we may not read them.
func (v *view) findTrueLatest(ctx context.Context) (readable bool, err error) {
	top, err := v.api.highest(ctx, v.latest.number)
	if top > v.latest.number {
		v.latest = version{number: top, state: pb.SecretVersion_ENABLED}
	}
	if v.mayNotRead = errors.Is(err, errDenied); v.mayNotRead {
		return false, nil
	}
	return err == nil, err
}

// holdsOnlyPlaceholder reports whether the latest version is a placeholder that hides nothing.
func (v *view) holdsOnlyPlaceholder() bool {
	return v.record.isPlaceholder(v.latest) && !v.record.Placeholder.Covers
}

// covers reports whether the record shows a version of ours that followed someone else's, or may have.
func (v *view) covers() bool {
	return v.record.placeholderCovers(v.latest) || v.record.pushInDoubt(v.latest)
}

// leftUnfinished reports whether an earlier run's work on the latest version needs settling.
func (v *view) leftUnfinished() bool {
	return v.latest.number > 0 && (v.covers() || v.record.duringClaim(v.latest))
}

// claimIsLive also goes by our own watch, so a claim from a fast clock cannot block for long.
func (v *view) claimIsLive() bool {
	c := v.record.Claim
	if c != v.watchedClaim {
		v.watchedClaim, v.watchEnds = c, time.Now().Add(claimLife)
	}
	return c.held() && time.Now().Before(c.end()) && time.Now().Before(v.watchEnds)
}

// pause waits before the next look.
func (v *view) pause(ctx context.Context) error {
	v.metaIsOwnWrite = false
	return v.pace.pause(ctx, 2*time.Second)
}

// create and annotate report false, after a pause, when another writer was first.
func (v *view) create(ctx context.Context, spec *pb.Secret, annotation func() string) (applied bool, err error) {
	meta, err := v.api.create(ctx, spec, annotation)
	return v.noteWrite(ctx, meta, err)
}

func (v *view) annotate(ctx context.Context, key string, annotation func() string) (applied bool, err error) {
	meta, err := v.api.annotate(ctx, v.meta, key, annotation)
	return v.noteWrite(ctx, meta, err)
}

func (v *view) noteWrite(ctx context.Context, meta *pb.Secret, writeErr error) (applied bool, err error) {
	v.metaIsOwnWrite = writeErr == nil
	switch {
	case writeErr == nil:
		v.noteSecret(meta)
		return true, nil
	case errors.Is(writeErr, errConflict):
		return false, v.pauseAfterConflict(ctx, fault.Of(writeErr))
	}
	return false, writeErr
}

func (v *view) pauseAfterConflict(ctx context.Context, conflict *fault.Error) error {
	v.metaIsOwnWrite, v.knownToExist = false, true
	if v.conflicts++; v.conflicts > maxConflicts {
		return fault.New("%s, on every try. Either Secret Manager's reads are lagging, or something keeps changing the secret", conflict.Cause).
			Hint("run again in a few minutes; if it persists, %s", conflict.Next)
	}
	return v.pace.pause(ctx, longPause)
}
