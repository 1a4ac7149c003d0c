package tfimport

import (
	"context"
	"maps"
	"slices"

	"tfsecrets/gcpseed"
	"tfsecrets/internal/fault"
)

// A secret that is in two states is deleted, with every version, as soon as one
// of them stops describing it. This file decides whether this state may take a secret.

// What to do with a secret that has a real value and is not in this state.
const (
	AdoptUnowned = "unowned"
	AdoptNever   = "never"
	AdoptAlways  = "always"
)

const otherOwnerHint = "check that bootstrap has the same variables and workspace as your apply. " +
	"To move the secret here, take it out of the other state with `state rm`, and give --adopt always"

// checkOwner runs before anything is written to the secret. It also protects a
// placeholder, which its own environment may fill at any moment.
func (b *bootstrap) checkOwner(ctx context.Context, c candidate) error {
	if c.actual == nil || c.inState() {
		return nil
	}
	if err := b.checkWorkspaces(ctx, c); err != nil {
		return err
	}
	return b.checkRecord(c, gcpseed.Owner(c.actual))
}

func (b *bootstrap) checkRecord(c candidate, owner string) error {
	if owner == "" || owner == b.place || b.Adopt == AdoptAlways {
		return nil
	}
	return fault.New("secret %s is recorded as belonging to another backend or workspace", c.id).Hint(otherOwnerHint)
}

// adopt returns the candidates that this state may import, and records it as their owner.
func (b *bootstrap) adopt(ctx context.Context, client *gcpseed.Client, candidates []candidate) (adopted []candidate) {
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool {
		refused := c.real && b.Adopt == AdoptNever
		if refused {
			b.refuse(c.Address, fault.New("secret %s has a real value and is not in this state, and adopt = never forbids importing it", c.id).
				Hint("check the variables and the workspace; if the secret belongs here, leave adopt out"))
		}
		return refused
	})
	owners := b.recordOwners(ctx, client, candidates)
	for _, c := range candidates {
		owner, secret := owners[c.id], "secret "+c.id
		// Another environment's bootstrap may have recorded itself since checkOwner.
		if err := b.checkRecord(c, owner); err != nil {
			b.refuse(c.Address, err)
			continue
		}
		switch {
		case owner != "" && owner != b.place:
			b.Warn(secret + " was recorded for another state, and is adopted anyway; make sure that the other state no longer holds it")
		case c.real && owner == b.place:
			b.Notify(secret + " has a real value, and is recorded for this backend and workspace, whose state has lost it; adopting it again")
		case c.real:
			b.Notify(secret + " has a real value, and no state is known to hold it; adopting it. Make sure that no other backend manages it")
		}
		adopted = append(adopted, c)
	}
	return adopted
}

func (b *bootstrap) checkWorkspaces(ctx context.Context, c candidate) error {
	for _, held := range b.otherHoldings(ctx) {
		if !c.isSecret(held.name, held.project, held.id) {
			continue
		}
		if b.Adopt != AdoptAlways {
			return fault.New("secret %s is in the state of workspace %s, and an apply here could delete it", c.id, held.workspace).
				Hint(otherOwnerHint)
		}
		b.Warn("secret " + c.id + " is in the state of workspace " + held.workspace + " too; take it out there with `state rm`")
	}
	return ctx.Err()
}

// markManaged records this state as the owner of the secrets that it holds already.
func (b *bootstrap) markManaged(ctx context.Context, client *gcpseed.Client, managed []candidate) {
	owners := b.recordOwners(ctx, client, managed)
	for _, c := range managed {
		b.report.Results[c.Address] = Managed
		if owner := owners[c.id]; owner != "" && owner != b.place && b.Adopt != AdoptAlways {
			b.Warn("secret " + c.id + " is in this state, but is recorded as belonging to another backend or workspace. " +
				"If it is that one's, run " + b.tf.stateRm(c.Address) + ". If this state has moved, run once with --adopt always")
		}
	}
}

// recordOwners returns the owner that each secret had before. An identity that
// may not update secrets can still bootstrap, so a failure is only a warning.
func (b *bootstrap) recordOwners(ctx context.Context, client *gcpseed.Client, candidates []candidate) map[string]string {
	owners := map[string]string{}
	var ids []string
	for _, c := range candidates {
		if owners[c.id] = gcpseed.Owner(c.actual); owners[c.id] != b.place {
			ids = append(ids, c.id)
		}
	}
	if b.Seed.DryRun {
		return owners
	}
	before, err := client.RecordOwner(ctx, ids, b.place, b.Adopt == AdoptAlways)
	for _, failure := range fault.All(err) {
		b.Warn("this state could not be recorded as the owner of " + failure.Cause)
	}
	maps.Copy(owners, before)
	return owners
}
