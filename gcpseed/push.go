package gcpseed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"

	"tfsecrets/internal/fault"
)

// MaxPayload is Secret Manager's limit on a value, in bytes.
const MaxPayload = 64 << 10

// PushOptions adjust Push.
type PushOptions struct {
	// Overwrite adds a version even where the latest is another real value.
	Overwrite bool
	DryRun    bool
	// Sync also replaces a value that an earlier push added. If it finds its own
	// value there already, that version counts as pushed, whoever added it.
	Sync bool
	// MustExist makes a missing secret an error. Otherwise it is created as Spec
	// describes; nil means the defaults.
	MustExist bool
	Spec      *pb.Secret
}

// Value is a payload for PushValues.
type Value struct {
	Data []byte
	// Marker, if set, must change whenever Data does. It lets a push that may not
	// read payloads see that nothing has changed. It is stored in an annotation,
	// so it must not be derived from Data; a digest of ciphertext suits.
	Marker string
}

// Push adds each value, byte for byte, to a secret that is missing, empty or a
// placeholder. Nothing is sent unless all ids and values are acceptable.
// The result covers the secrets that succeeded, also when there is an error.
func (c *Client) Push(ctx context.Context, values map[string][]byte, opts PushOptions) (map[string]Outcome, error) {
	unmarked := map[string]Value{}
	for id, data := range values {
		unmarked[id] = Value{Data: data}
	}
	return c.PushValues(ctx, unmarked, opts)
}

// PushValues is Push for values that have markers.
func (c *Client) PushValues(ctx context.Context, values map[string]Value, opts PushOptions) (map[string]Outcome, error) {
	ids := slices.Sorted(maps.Keys(values))
	if err := CheckIDs(ids...); err != nil {
		return nil, err
	}
	var problems []error
	for _, id := range ids {
		problems = append(problems, fault.In("secret "+id, checkValue(values[id].Data)))
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return each(c, ids, func(api secretAPI) (Outcome, error) {
		return write(ctx, api, job{
			kind: pushedValue, payload: values[api.id].Data, marker: values[api.id].Marker, spec: opts.Spec,
			dryRun: opts.DryRun, overwrite: opts.Overwrite, sync: opts.Sync, mustExist: opts.MustExist,
		})
	})
}

func checkValue(data []byte) error {
	switch {
	case len(data) == 0:
		return fault.New("the value is empty").Hint("Secret Manager cannot hold an empty value; fill it in, or leave it out with pick")
	case len(bytes.TrimSpace(data)) == 0:
		return fault.New("the value is only white space").Hint("check that the variable or the file that it comes from is set")
	case len(data) > MaxPayload:
		return fault.New("the value is over Secret Manager's limit of 64 KiB").Hint("split or compress it")
	}
	return nil
}

// decidePush is the last step for Push, once nothing is left to settle.
func (w *writer) decidePush(ctx context.Context) result {
	seen, listed := w.seen, w.seen.latest
	readable, err := w.findTrueLatest(ctx)
	if err != nil || seen.latest != listed {
		return lookAgain.unless(err)
	}
	var top []byte
	if readable && listed.number > 0 {
		if top, err = w.api.access(ctx, listed.number); err != nil && !errors.Is(err, errConflict) && !errors.Is(err, errDenied) {
			return failed(err)
		}
	}
	ours := seen.record.isPushed(listed)
	sameMarker := ours && w.job.marker != "" && w.job.marker == seen.record.Pushed.Marker
	enabled := listed.state == pb.SecretVersion_ENABLED
	// Someone disabled that value on purpose, so sync goes over it only with another one.
	syncs := w.job.sync && ours && (enabled || w.job.marker != "" && !sameMarker)
	fills := listed.number == 0 || seen.holdsOnlyPlaceholder() || listed.number == 1 && slices.Contains(seen.sent, digest(top))
	switch {
	case bytes.Equal(top, w.job.payload):
		return w.alreadyThere(ctx)
	case top == nil && enabled && sameMarker:
		return done(Unchanged)
	case w.attempted && w.hasUnsettledVersion() && !readable:
		return failed(fault.New("Secret Manager's answer was lost, so it is not known whether the new version %d is the value that was sent", listed.number).
			Hint("push again with overwrite, or with secretmanager.versions.access so that it can compare"))
	case !fills && !syncs && !w.job.overwrite:
		w.api.notify(" is kept: " + w.whyKept())
		return done(Kept)
	case w.job.sync && seen.record.unreadable:
		return failed(errUnreadable)
	case w.job.dryRun:
		if !fills {
			w.api.notify(fmt.Sprintf(": the real value in version %d would be replaced", listed.number))
		}
		return done(WouldAdd)
	}
	return w.addOwn(ctx)
}

// alreadyThere ends a push whose value is the latest. With sync or overwrite that
// version counts as pushed from now on, whoever added it, since adding the same
// value again would have had that effect too.
func (w *writer) alreadyThere(ctx context.Context) result {
	latest := w.seen.latest
	found := pushed{Version: latest.number, Created: latest.created, Marker: w.job.marker}
	recorded := w.seen.record.isPushed(latest) && w.seen.record.Pushed.Marker == found.Marker
	outcome := Unchanged
	if w.attempted {
		outcome = Added
	}
	if recorded || w.job.dryRun || !w.attempted && !w.job.sync && !w.job.overwrite {
		return done(outcome)
	}
	return done(outcome).unless(w.conclude(ctx, finding{pushed: found}))
}

func (w *writer) whyKept() string {
	const overwrite = "; give overwrite to add the value anyway"
	switch w.seen.state() {
	case Disabled, Destroyed:
		return "its latest version is " + string(w.seen.state()) + ", so nothing can read it" + overwrite
	case Unknown:
		return "its latest version may be a real value or a placeholder" + overwrite
	case Placeholder:
		return "its placeholder may hide a real value in an earlier version" + overwrite
	}
	switch {
	case w.job.sync:
		return "it has a real value that was not added by push, as far as its record shows" + overwrite
	case w.seen.record.isPushed(w.seen.latest):
		return "it has a value from an earlier push; give sync to replace it"
	}
	return "it has a real value" + overwrite
}
