package tfimport

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"tfsecrets/gcpseed"
	"tfsecrets/internal/fault"
)

// choose sorts the plan's secrets by project, after it has skipped or refused what it must.
func (b *bootstrap) choose(ctx context.Context, p *plan) (map[string]*project, error) {
	if err := errors.Join(b.checkSkips(p), b.Seed.Rules.Check(p.secretIDs()), checkProviderVersion(p)); err != nil {
		return nil, err
	}
	versioned, err := b.versionedSecrets(ctx, p)
	if err != nil {
		return nil, err
	}
	projects := map[string]*project{}
	in := func(id string) *project {
		projects[id] = cmp.Or(projects[id], &project{id: id})
		return projects[id]
	}
	var chosen []candidate
	for _, c := range p.changes {
		if !c.is(secretType) && !c.is(regionalType) || c.does("forget") {
			continue
		}
		// Any other replacement is refused below.
		if c.is(secretType) && (c.does("delete") || c.deletes() && b.skips(c)) && c.before.text("deletion_policy") != "ABANDON" {
			work := in(c.before.text("project"))
			work.doomed = append(work.doomed, c)
		}
		one := candidate{change: c, project: c.after.text("project"), id: c.after.text("secret_id")}
		switch why, next := one.reasonToLeave(versioned[c.Address]); {
		case c.does("delete"):
		case b.skips(c):
			b.skip(c.Address, "is named in skip", "give it a version yourself")
		case c.deletes():
			b.refuse(c.Address, b.replacementError(c))
		case why != "" && !one.inState():
			b.skip(c.Address, "is left to Terraform: "+why, next)
		case why != "":
			if b.report.Results[c.Address] = Managed; c.is(secretType) {
				in(one.project).unseeded = append(in(one.project).unseeded, one)
			}
		default:
			one.spec, err = specOf(c)
			err = errors.Join(err, gcpseed.CheckIDs(one.id))
			b.refuse(c.Address, err)
			if err == nil && (!projectIsPending(p, one) || !b.mustWait(p, one)) {
				in(one.project).toSeed = append(in(one.project).toSeed, one)
				chosen = append(chosen, one)
			}
		}
	}
	b.warnOfProviderSettings(p, chosen)
	return projects, nil
}

func (b *bootstrap) skips(c change) bool { return slices.ContainsFunc(b.Skip, c.within) }

// checkSkips stops at a mistyped address, which would leave its secret unprotected.
func (b *bootstrap) checkSkips(p *plan) error {
	var addresses []string
	for _, c := range p.changes {
		if c.is(secretType) {
			addresses = append(addresses, c.Address)
		}
	}
	for _, skip := range b.Skip {
		if !p.has(skip) {
			return fault.Usage("skip: the plan has nothing at %s", fault.Name(skip)).Hint("check that the shell kept the address's quotes; the plan's secrets are: %s", fault.List(addresses))
		}
	}
	return nil
}

// reasonToLeave says why Terraform must create the secret itself, and what the user should do, or nothing.
func (c candidate) reasonToLeave(versioned string) (why, next string) {
	switch {
	case c.is(regionalType):
		return "it is regional", "apply, and add a version with gcloud"
	case versioned == hasVersion:
		return versioned, "apply as usual"
	case versioned != "":
		return versioned, "name that version's secret with skip, and the others are seeded"
	case !blank(c.after["tags"]) || c.unknown("tags"):
		return "it has tags, so it would be replaced after an import", "apply it, and then run `tfsecrets seed --secret " + c.id + "`"
	}
	for _, attribute := range append([]string{"secret_id", "project"}, specAttributes...) {
		// The API computes expire_time where the HCL does not set it.
		if c.unknown(attribute) && attribute != "expire_time" {
			return "its " + attribute + " is not known until apply", "apply what that depends on, and then bootstrap again"
		}
	}
	return "", ""
}

// checkFit refuses a secret that the next apply would replace, or that another address holds too.
func (b *bootstrap) checkFit(p *plan, c candidate) error {
	if c.inState() {
		return nil
	}
	if c.actual != nil && !samePlaces(c.actual.GetReplication(), c.spec.GetReplication()) {
		return replicationError(c.actual.GetReplication())
	}
	for _, other := range p.secretsInState {
		value := attributes(other.AttributeValues).text
		same := c.isSecret(value("name"), value("project"), value("secret_id"))
		forgets := func(planned change) bool { return planned.Address == other.Address && planned.does("forget") }
		if same && other.Address != c.Address && !slices.ContainsFunc(p.changes, forgets) {
			return fault.New("the same secret is in state as %s, and destroying that would delete every version", other.Address).
				Hint("after a rename, add a moved block from that address to this one, or run %s", b.tf.stateRm(other.Address))
		}
	}
	for _, other := range p.changes {
		if other.is(secretType) && other.Address != c.Address && !b.skips(other) && other.after.text("secret_id") == c.id && other.after.text("project") == c.project {
			return fault.New("%s describes the same secret", other.Address).Hint("keep one of them")
		}
	}
	return nil
}
