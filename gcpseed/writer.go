package gcpseed

import (
	"context"
	"crypto/rand"
	"time"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"

	"tfsecrets/internal/fault"
)

// job is what one run wants for one secret.
type job struct {
	kind    payloadKind
	payload []byte
	spec    *pb.Secret
	dryRun  bool

	known []string // for Seed: other tools' placeholders

	marker                     string // for Push, as are the rest
	overwrite, sync, mustExist bool
}

type payloadKind int

const (
	placeholderValue payloadKind = iota
	generatedValue
	pushedValue
)

// writer does one job, by the table in the package's documentation.
type writer struct {
	job   job
	api   secretAPI
	seen  *view
	owner string // our name in a claim

	// pending is the add of a real value that our claim answers for. It is ours,
	// or one that an interrupted run left.
	pending pending
	// unsettledFrom is the lowest number that an add can have which has not been
	// accounted for: one of ours, or of a run whose claim we took over. Zero is none.
	unsettledFrom int64
	attempted     bool    // an add of our payload was, or may have been, applied
	own           version // that add's version, once the API has confirmed it
	yielded       bool    // settling has shown that the value on top is not ours
	unanswered    unansweredAdd
	// inheritedDoubt is set for an overwrite of a version that may cover a person's.
	// The record has to go on saying so until our value is on top.
	inheritedDoubt bool
	// unclaimed is set for a push that may not write the annotation, and so works without a claim.
	unclaimed bool
	retries   backoff
}

var errUnreadable = fault.New("its %s annotation is in a format that this release does not know", annotationKey).
	Hint("upgrade tfsecrets; if the annotation was edited by hand, remove it")

func write(ctx context.Context, api secretAPI, j job) (Outcome, error) {
	w := &writer{job: j, api: api, seen: &view{api: api}, owner: rand.Text()[:12]}
	for {
		if err := w.seen.look(ctx); err != nil {
			return "", err
		}
		r := w.step(ctx)
		if r.again {
			continue
		}
		if w.seen.record.Claim.Owner == w.owner && w.unsettledFrom == 0 && !w.inheritedDoubt && ctx.Err() == nil {
			w.seen.tryEndClaim(ctx, finding{}) // nothing was added under it
		}
		return r.outcome, r.err
	}
}

func (w *writer) step(ctx context.Context) result {
	seen := w.seen
	claimIsOurs := seen.record.Claim.Owner == w.owner
	// While something is unsettled, a record that says less than we know is from a read that lags.
	stored := seen.record.Pending
	saysMore := stored.Next > w.pending.Next || stored.Next == w.pending.Next && w.pending.Version == 0
	if !claimIsOurs && (w.unsettledFrom == 0 || saysMore) {
		w.pending = stored
	}
	switch {
	case seen.meta == nil && seen.latest.number > 0:
		// The secret's own record lags, and without it an unfinished claim would go unseen.
		return lookAgain.unless(seen.pauseAfterConflict(ctx, fault.New("Secret Manager lists versions of it, but says that it does not exist").Hint("check that it exists")))
	case seen.meta == nil && w.job.mustExist:
		return failed(fault.New("it does not exist, and create is false").Hint("check the id and the project, or create the secret first"))
	case !claimIsOurs && seen.claimIsLive():
		return lookAgain.unless(seen.pause(ctx))
	case time.Now().Before(w.unanswered.landsBy):
		return lookAgain.unless(w.awaitUnanswered(ctx))
	case w.job.overwrite:
		return w.decide(ctx) // whatever is covered, it was allowed to be
	case w.job.dryRun && seen.covers():
		return failed(w.doubtError())
	case !w.job.dryRun && (w.hasUnsettledVersion() || !claimIsOurs && seen.leftUnfinished()):
		return w.settle(ctx)
	}
	return w.decide(ctx)
}

func (w *writer) decide(ctx context.Context) result {
	if w.job.kind == pushedValue {
		return w.decidePush(ctx)
	}
	return w.decideSeed(ctx)
}

func (w *writer) hasUnsettledVersion() bool {
	return w.unsettledFrom > 0 && w.seen.latest.number >= w.unsettledFrom
}

// expectUnsettled notes that an add may appear above the latest version.
func (w *writer) expectUnsettled() {
	if w.unsettledFrom == 0 {
		w.unsettledFrom = w.seen.latest.number + 1
	}
}

// findTrueLatest spares a seeder the request for a secret that it is about to create.
func (w *writer) findTrueLatest(ctx context.Context) (readable bool, err error) {
	if w.seen.meta == nil && w.job.kind != pushedValue {
		return false, nil
	}
	return w.seen.findTrueLatest(ctx)
}

// result is what one step leads to: an outcome, a failure, or another look at the secret.
type result struct {
	outcome Outcome
	err     error
	again   bool
}

var lookAgain = result{again: true}

func done(outcome Outcome) result { return result{outcome: outcome} }
func failed(err error) result     { return result{err: err} }

// unless returns r, or a failure if the work that led to it returned an error.
func (r result) unless(err error) result {
	if err != nil {
		return failed(err)
	}
	return r
}
