package gcpseed

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"

	"tfsecrets/internal/fault"
)

// DefaultPlaceholder is the template for placeholders.
const DefaultPlaceholder = "tfsecrets-placeholder-{random}"

// SeedOptions adjust Seed.
type SeedOptions struct {
	// Placeholder is a template in which {random} stands for 130 random bits.
	Placeholder string
	DryRun      bool
}

// Check refuses options that Seed would.
func (o SeedOptions) Check() error {
	if o.Placeholder != "" && !strings.Contains(o.Placeholder, "{random}") || len(o.payload()) > MaxPayload {
		return fault.Usage("placeholder must hold {random}, and be under 64 KiB").
			Hint("a guessable placeholder is a working password until it is replaced; use a template such as %s", DefaultPlaceholder)
	}
	return nil
}

func (o SeedOptions) payload() []byte {
	return []byte(strings.ReplaceAll(cmp.Or(o.Placeholder, DefaultPlaceholder), "{random}", rand.Text()))
}

// Seed gives a placeholder to each secret that has never had a version. A
// missing secret is first created as its entry describes; nil means the defaults.
// The result covers the secrets that succeeded, also when there is an error.
func (c *Client) Seed(ctx context.Context, secrets map[string]*pb.Secret, opts SeedOptions) (map[string]Outcome, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	return each(c, slices.Sorted(maps.Keys(secrets)), func(api secretAPI) (Outcome, error) {
		s := &seeder{api: api, seen: &view{api: api}, spec: secrets[api.id], payload: opts.payload(), owner: rand.Text()[:12]}
		step := s.step
		if opts.DryRun {
			step = s.preview
		}
		return repeat(func() result {
			if err := s.seen.look(ctx); err != nil {
				return failed(err)
			}
			return step(ctx)
		})
	})
}

// seeder seeds one secret, by the table in the package's documentation.
type seeder struct {
	api     secretAPI
	seen    *view
	spec    *pb.Secret
	payload []byte
	owner   string

	own        version // our placeholder, once the API has confirmed it
	attempted  bool    // an add of ours was, or may have been, applied
	inherited  bool    // so may that of a seeder whose claim we took over
	unanswered unansweredAdd
	retries    backoff
}

// unansweredAdd may yet appear, until landsBy, as a version numbered over above.
type unansweredAdd struct {
	payload []byte
	above   int64
	landsBy time.Time
}

var errUnreadable = fault.New("its %s annotation is in a format that this release does not know", annotationKey).
	Hint("upgrade tfsecrets; if the annotation was edited by hand, remove it")

func (s *seeder) preview(context.Context) result {
	switch {
	case s.seen.latest.number == 0 && s.seen.record.unreadable:
		return failed(errUnreadable)
	case s.seen.latest.number == 0:
		return done(WouldSeed)
	case s.knownToCover():
		return failed(s.coveredError(s.seen.latest.state != pb.SecretVersion_ENABLED))
	}
	return s.keptIfUsable()
}

func (s *seeder) step(ctx context.Context) result {
	seen := s.seen
	switch {
	case seen.meta == nil && seen.latest.number > 0:
		// The secret's own record lags, and without it an unfinished claim would go unseen.
		return lookAgain.unless(seen.pauseAfterConflict(ctx, fault.New("it has versions, and yet is not found").Hint("check that it exists")))
	case seen.meta == nil:
		if created, err := seen.create(ctx, s.spec, func() string { return s.claimed().encode(nil) }); !created {
			return lookAgain.unless(err)
		}
		return s.addClaimed(ctx, s.payload)
	case seen.record.Claim.Owner != s.owner && seen.claimIsLive():
		return lookAgain.unless(seen.pause(ctx))
	case time.Now().Before(s.unanswered.landsBy):
		return lookAgain.unless(s.awaitUnanswered(ctx))
	case seen.latest.number > 0:
		return s.settle(ctx)
	case seen.record.unreadable:
		return failed(errUnreadable)
	}
	if _, err := seen.findTrueLatest(ctx); err != nil || seen.latest.number > 0 {
		return lookAgain.unless(err)
	}
	return s.claimAndAdd(ctx, s.payload)
}

func (s *seeder) claimed() record {
	r := s.seen.record
	r.Claim = claim{s.owner, time.Now().Add(claimLife).Unix()}
	r.Sent, r.Copied = union(slices.Clone(s.seen.sent), []string{digest(s.payload)}), s.seen.copied
	return r
}

func (s *seeder) holdsClaim() bool {
	r := s.seen.record
	ours := s.seen.metaIsOwnWrite && r.Claim.Owner == s.owner && slices.Equal(r.Copied, s.seen.copied)
	return ours && time.Until(r.Claim.end()) > callTimeout+2*time.Second
}

// claimAndAdd looks once more between the claim and the add, unless that has
// already outlasted a claim, as it would every time on a slow API.
func (s *seeder) claimAndAdd(ctx context.Context, payload []byte) result {
	if s.holdsClaim() {
		return s.addClaimed(ctx, payload)
	}
	before, looked := s.seen.record.Claim, time.Now()
	s.inherited = s.inherited || before.held() && before.Owner != s.owner
	claimed, err := s.seen.annotate(ctx, annotationKey, func() string { return s.claimed().encode(s.seen.meta) })
	if !claimed || before.Owner != s.owner || time.Since(looked) > callTimeout {
		return lookAgain.unless(err)
	}
	return s.addClaimed(ctx, payload)
}

func (s *seeder) addClaimed(ctx context.Context, payload []byte) result {
	if !s.holdsClaim() || ctx.Err() != nil {
		return lookAgain.unless(ctx.Err())
	}
	steady, cancel := outlastInterrupt(ctx)
	defer cancel()
	added, err := s.api.add(steady, payload)
	if err != nil {
		return s.afterFailedAdd(ctx, payload, err)
	}
	s.attempted = true
	s.seen.noteVersion(added)
	if bytes.Equal(payload, s.payload) {
		s.own = added
	}
	var r result
	if added.number == 1 { // which proves that nothing was covered
		r = done(Seeded).unless(s.seen.endClaim(steady, placeholder{Version: 1, Created: added.created}))
	} else {
		r = s.settle(steady)
	}
	return r.unless(reasonFor(ctx, r.err))
}

func (s *seeder) afterFailedAdd(ctx context.Context, payload []byte, addErr error) result {
	switch {
	case ctx.Err() != nil:
		return failed(ctx.Err())
	case errors.Is(addErr, errNoAnswer):
		s.attempted, s.unanswered = true, unansweredAdd{payload, s.seen.latest.number, s.seen.record.Claim.end()}
	case errors.Is(addErr, errServerError):
		// It is over, one way or the other, but lists need a moment to show which.
		s.attempted, s.unanswered = true, unansweredAdd{payload, s.seen.latest.number, time.Now().Add(2 * time.Second)}
	}
	err := s.api.client.awaitRetry(ctx, &s.retries, addErr)
	if err != nil && !s.attempted && !s.inherited && ctx.Err() == nil {
		s.seen.tryEndClaim(ctx, placeholder{})
	}
	return lookAgain.unless(err)
}

// awaitUnanswered pauses, unless the unanswered add has shown up.
func (s *seeder) awaitUnanswered(ctx context.Context) error {
	readable, err := s.seen.findTrueLatest(ctx)
	if err != nil {
		return err
	}
	if readable && s.seen.latest.number > s.unanswered.above {
		if top, err := s.api.access(ctx, s.seen.latest.number); err == nil && bytes.Equal(top, s.unanswered.payload) {
			s.unanswered = unansweredAdd{}
			return nil
		}
	}
	return s.seen.pace.pause(ctx, 2*time.Second)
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
