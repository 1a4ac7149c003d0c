package gcpseed

import "context"

// finding is what a run has established, for the record that outlasts its claim.
type finding struct {
	placeholder placeholder
	pushed      pushed
	// doubt is an add of ours that covers a version which we could not read.
	doubt pending
}

// conclude ends the claim, now that every add under it is accounted for. A run
// that added something insists, since its work would otherwise stay in doubt.
func (w *writer) conclude(ctx context.Context, f finding) error {
	if !w.hasUnsettledVersion() || w.unclaimed {
		w.seen.tryEndClaim(ctx, f)
	} else if err := w.seen.endClaim(ctx, f); err != nil {
		return err
	}
	w.unsettledFrom, w.pending = 0, f.doubt
	return nil
}

// endClaim records f and ends the claim that the view shows. It outlasts
// conflicts, and leaves any claim or doubt that someone has recorded since.
func (v *view) endClaim(ctx context.Context, f finding) error {
	for ended := v.record; ; {
		annotation := v.concluded(ended, f).encode(v.meta)
		if !v.needsWrite(annotation) {
			return nil
		}
		if applied, err := v.annotate(ctx, annotationKey, func() string { return annotation }); applied || err != nil {
			return err
		}
		if err := v.readSecret(ctx); err != nil {
			return err
		}
	}
}

// tryEndClaim makes one attempt. If that fails the stored claim stays, which errs
// on the side of doubt, and only this run goes by what it has found.
func (v *view) tryEndClaim(ctx context.Context, f finding) {
	v.record = v.concluded(v.record, f)
	if annotation := v.record.encode(v.meta); v.needsWrite(annotation) {
		meta, err := v.api.annotate(ctx, v.meta, annotationKey, func() string { return annotation })
		if v.metaIsOwnWrite = err == nil; err == nil {
			v.noteSecret(meta)
		}
	}
}

func (v *view) needsWrite(annotation string) bool {
	stored := v.metaIsOwnWrite && annotation == v.meta.GetAnnotations()[annotationKey]
	return !stored && !v.record.unreadable
}

// concluded is the record with f in it. ended is the record that f was drawn from.
func (v *view) concluded(ended record, f finding) record {
	r := v.record
	if f.placeholder.Version >= r.Placeholder.Version {
		r.Placeholder = f.placeholder
	}
	if f.pushed.Version >= r.Pushed.Version {
		r.Pushed = f.pushed
	}
	if r.Claim == ended.Claim && r.Pending == ended.Pending {
		r.Claim, r.Pending = claim{}, f.doubt
		if f.placeholder.Covers {
			r.Pending = v.record.Pending // whoever mends this still has to account for it
		}
	}
	if r.Sent, r.Copied = v.sent, v.copied; !r.Claim.held() && !f.placeholder.Covers && r.Pending.Next == 0 {
		r.Sent, r.Copied = nil, nil
	}
	return r
}
