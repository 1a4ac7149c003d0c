package gcpseed

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"tfsecrets/internal/fault"
)

// MaxPayload is Secret Manager's limit on a value, in bytes.
const MaxPayload = 64 << 10

// PushOptions adjust Push.
type PushOptions struct {
	// Overwrite adds a version even where the latest is another real value.
	Overwrite bool
	DryRun    bool
}

// Push adds each value, byte for byte, to a secret that is missing, empty or a
// placeholder. Nothing is sent unless all ids and values are acceptable.
// The result covers the secrets that succeeded, also when there is an error.
func (c *Client) Push(ctx context.Context, values map[string][]byte, opts PushOptions) (map[string]Outcome, error) {
	ids := slices.Sorted(maps.Keys(values))
	if err := CheckIDs(ids...); err != nil {
		return nil, err
	}
	var problems []error
	for _, id := range ids {
		if len(values[id]) == 0 {
			problems = append(problems, fault.New("secret %s: the value is empty", id).Hint("Secret Manager cannot hold an empty value; fill it in, or leave it out with pick"))
		} else if len(values[id]) > MaxPayload {
			problems = append(problems, fault.New("secret %s: the value is over Secret Manager's limit of 64 KiB", id).Hint("split or compress it"))
		}
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return each(c, ids, func(api secretAPI) (Outcome, error) {
		p := &pusher{api: api, seen: &view{api: api}, opts: opts, value: values[api.id]}
		return repeat(func() result { return p.step(ctx) })
	})
}

type pusher struct {
	api   secretAPI
	seen  *view
	opts  PushOptions
	value []byte

	unsure    bool  // an add of ours may have been applied
	sentAbove int64 // the latest version at that time
	retries   backoff
}

// lookWhenUnclaimed looks until no seeder is at work.
func (p *pusher) lookWhenUnclaimed(ctx context.Context) error {
	for p.seen.metaIsOwnWrite = false; ; {
		if err := p.seen.look(ctx); err != nil || !p.seen.claimIsLive() {
			return err
		}
		if err := p.seen.pause(ctx); err != nil {
			return err
		}
	}
}

func (p *pusher) step(ctx context.Context) result {
	if err := p.lookWhenUnclaimed(ctx); err != nil {
		return failed(err)
	}
	readable, err := p.seen.findTrueLatest(ctx)
	if err != nil {
		return failed(err)
	}
	var top []byte
	if readable && p.seen.latest.number > 0 {
		if top, err = p.api.access(ctx, p.seen.latest.number); err != nil && !errors.Is(err, errConflict) && !errors.Is(err, errDenied) {
			return failed(err)
		}
	}
	appeared := p.unsure && p.seen.latest.number > p.sentAbove
	switch {
	case appeared && bytes.Equal(top, p.value):
		return p.confirm(ctx, p.seen.latest.number)
	case appeared && !readable:
		return failed(fault.New("the answer to our add was lost, and version %d, which has appeared since, may or may not be ours", p.seen.latest.number).
			Hint("push again with overwrite, or with secretmanager.versions.access so that it can compare"))
	case bytes.Equal(top, p.value):
		return done(Unchanged)
	case !p.opts.Overwrite && !p.fillable(top):
		why := map[State]string{
			Disabled: "its latest version is disabled, so nothing can read it", Destroyed: "its latest version is destroyed, so nothing can read it",
			Unknown: "its latest version may be a real value or a placeholder", Placeholder: "its placeholder may lie over a real value",
		}[p.seen.state()]
		p.api.notify(" is kept: " + cmp.Or(why, "it has a real value") + "; overwrite adds a version over that")
		return done(Kept)
	case p.opts.DryRun:
		return done(WouldAdd)
	case p.seen.meta == nil && p.seen.latest.number == 0:
		if created, err := p.seen.create(ctx, nil, func() string { return "" }); !created {
			return lookAgain.unless(err)
		}
	}

	p.sentAbove = p.seen.latest.number
	added, err := p.api.add(ctx, p.value)
	if err == nil {
		return p.confirm(ctx, added.number)
	}
	p.unsure = errors.Is(err, errNoAnswer) || errors.Is(err, errServerError)
	if errors.Is(err, errNoAnswer) {
		_ = sleep(ctx, 2*time.Second) // time to land; retry reports a cancellation
	}
	return lookAgain.unless(p.api.client.awaitRetry(ctx, &p.retries, err))
}

// fillable reports whether the secret has no real value, served or covered.
func (p *pusher) fillable(top []byte) bool {
	recorded := p.seen.record.isPlaceholder(p.seen.latest) && !p.seen.record.Placeholder.Covers
	return p.seen.latest.number == 0 || recorded || p.seen.latest.number == 1 && slices.Contains(p.seen.sent, digest(top))
}

// confirm checks that our version covered nothing that arrived since we looked.
func (p *pusher) confirm(ctx context.Context, ours int64) result {
	if ours > p.sentAbove+1 && !p.opts.Overwrite {
		p.seen.knownToExist = true
		if err := p.lookWhenUnclaimed(ctx); err != nil {
			return failed(err)
		}
		for n := ours - 1; n > p.sentAbove; n-- {
			payload, err := p.api.access(ctx, n)
			if n == p.seen.record.Placeholder.Version && !p.seen.record.Placeholder.Covers || slices.Contains(p.seen.sent, digest(payload)) || bytes.Equal(payload, p.value) {
				continue
			}
			if err == nil {
				if back, err := p.restore(ctx, payload, ours); err == nil && back {
					return done(Kept)
				}
			}
			return failed(fault.New("version %d got in just before ours, version %d, and is intact but may no longer be the latest", n, ours).
				Hint("decide which value is right, and add it again with `%s`", p.api.addCommand()))
		}
	}
	if p.seen.record.Claim.held() && ours == p.sentAbove+1 {
		// The latest version is now known to be real, whatever the lapsed claim added.
		p.seen.tryEndClaim(ctx, placeholder{})
	}
	return done(Added)
}

// restore puts payload back over our version, unless something newer is there.
func (p *pusher) restore(ctx context.Context, payload []byte, ours int64) (bool, error) {
	if top, err := p.api.highest(ctx, ours); err != nil || top > ours {
		return false, err
	}
	for {
		added, err := p.api.add(ctx, payload)
		if !errors.Is(err, errOverQuota) {
			return added.number == ours+1, err
		}
		if err := p.api.client.awaitRetry(ctx, &p.retries, err); err != nil {
			return false, err
		}
	}
}
