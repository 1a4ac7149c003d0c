package gcpseed

import (
	"bytes"
	"context"
	"time"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"

	"tfsecrets/internal/fault"
)

// settle ends the work on a secret that has versions. If one of them may be a
// placeholder that went in over a real value, it puts that value back on top.
func (s *seeder) settle(ctx context.Context) result {
	seen := s.seen
	if !s.attempted && !s.inherited && !s.knownToCover() {
		if seen.record.Claim.Owner == s.owner {
			seen.tryEndClaim(ctx, placeholder{})
			return s.keptIfUsable()
		}
		if !seen.record.inDoubt(seen.latest) {
			return s.keptIfUsable()
		}
	}
	readable, err := seen.findTrueLatest(ctx)
	if err != nil {
		return failed(err)
	}
	if !readable {
		return s.settleWithoutReading(ctx)
	}

	h := history{seen: seen, own: s.own.number, payloads: map[int64][]byte{}}
	top := seen.latest.number
	newest, err := h.newestForeign(ctx)
	switch {
	case err != nil:
		return failed(err)
	case h.payloads[top] == nil && (newest == 0 || newest == top):
		return failed(s.unusableError("disabled or destroyed"))
	case newest == 0:
		return done(s.seededOrKept()).unless(s.endClaim(ctx, placeholder{Version: top, Created: seen.latest.created}))
	case h.payloads[newest] == nil && h.isPlaceholder(top):
		// Whoever disabled that value meant nothing to be served.
		return failed(s.withdraw(ctx, seen.latest))
	case h.payloads[newest] == nil, bytes.Equal(h.payloads[newest], h.payloads[top]):
		if newest < top && s.attempted {
			s.api.notify(": a real value got in just before the placeholder, and was put back on top")
		}
		return done(Kept).unless(s.endClaim(ctx, placeholder{}))
	}
	seen.copied = union(seen.copied, []int64{newest})
	return s.claimAndAdd(ctx, h.payloads[newest])
}

func (s *seeder) endClaim(ctx context.Context, p placeholder) error {
	if s.attempted {
		return s.seen.endClaim(ctx, p)
	}
	s.seen.tryEndClaim(ctx, p)
	return nil
}

// settleWithoutReading does what can be done without permission to read payloads.
func (s *seeder) settleWithoutReading(ctx context.Context) result {
	latest := s.seen.latest
	switch {
	case s.own.number > 1:
		return failed(s.withdraw(ctx, s.own))
	case s.knownToCover():
		return failed(s.coveredError(latest.state != pb.SecretVersion_ENABLED))
	case s.seen.record.isPlaceholder(latest), latest.state != pb.SecretVersion_ENABLED:
		return s.keptIfUsable()
	case latest.number == 1:
		s.api.notify(": an interrupted seed leaves it unknown whether version 1 is a placeholder; " +
			"a seed that may read payloads settles that, and so does a later version")
		return done(s.seededOrKept())
	}
	settled := s.seen.record.Claim.end().Add(clockSlack).UTC().Format(time.RFC3339)
	return failed(fault.New("a seed was interrupted, and version %d may be its placeholder, over a real value", latest.number).
		Hint("run seed with secretmanager.versions.access, which puts it right; or add the real value again after %s", settled))
}

// withdraw disables our placeholder, so that a service fails to start rather than use it.
func (s *seeder) withdraw(ctx context.Context, ours version) error {
	disableErr := s.api.disable(ctx, ours.number)
	// If this fails the claim stays, and the next run reports the doubt.
	_ = s.seen.endClaim(ctx, placeholder{Version: ours.number, Created: ours.created, Covers: true})
	s.seen.latest = ours
	return s.coveredError(disableErr == nil)
}

func (s *seeder) knownToCover() bool {
	return s.seen.record.Placeholder.Covers && s.seen.record.isPlaceholder(s.seen.latest)
}

func (s *seeder) seededOrKept() Outcome {
	if s.attempted {
		return Seeded
	}
	return Kept
}

func (s *seeder) keptIfUsable() result {
	switch s.seen.latest.state {
	case pb.SecretVersion_DISABLED:
		return failed(s.unusableError("disabled"))
	case pb.SecretVersion_DESTROYED:
		return failed(s.unusableError("destroyed"))
	}
	return done(Kept)
}

func (s *seeder) unusableError(state string) error {
	latest := s.seen.latest
	err := fault.New("its latest version, %d, is %s, so nothing can read it; a placeholder would hide that", latest.number, state)
	// In doubt, it may be a placeholder that a seeder disabled just before it was killed.
	if state == "destroyed" || s.seen.record.inDoubt(latest) {
		return err.Hint("add a value with `%s`", s.api.addCommand())
	}
	return err.Hint("add a value with `%s`, or run `gcloud secrets versions enable %d --secret %s --project %s`",
		s.api.addCommand(), latest.number, s.api.id, s.api.client.project)
}

func (s *seeder) coveredError(disabled bool) error {
	state := "is still being served, since it could not be disabled (secretmanager.versions.disable)"
	if disabled {
		state = "has been disabled"
	}
	return fault.New("another version got in just before our placeholder, version %d, which %s; the value in version %d is intact",
		s.seen.latest.number, state, s.seen.latest.number-1).
		Hint("add the real value again with `%s`, or run seed with secretmanager.versions.access, which puts it back on top", s.api.addCommand())
}
