package tfimport

import (
	"context"
	"errors"
	"slices"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"

	tfjson "github.com/hashicorp/terraform-json"

	"tfsecrets/gcpseed"
	"tfsecrets/internal/fault"
)

// candidate is a secret in the configuration that is to be seeded.
type candidate struct {
	change
	project, id string
	spec        *pb.Secret
}

func (c candidate) name() string { return "projects/" + c.project + "/secrets/" + c.id }

// inState is false too for one that an import block is about to bring in.
func (c candidate) inState() bool { return !c.does("create") && !c.imports() }

// discover plans without asking any API, since the API may still be off.
func (b *bootstrap) discover(ctx context.Context) (*plan, error) {
	defer b.Step("reading the plan")()
	p, err := b.tf.plan(ctx, false, nil)
	if errors.Is(err, errNeedsInit) {
		done := b.Step("running init")
		err = b.tf.init(ctx)
		if done(); err != nil {
			return nil, err
		}
		p, err = b.tf.plan(ctx, false, nil)
	}
	// The rest of a new configuration often cannot be planned until the secrets exist.
	if err != nil && p != nil && len(targetsIn(p.root, "", nil)) > 0 {
		b.Notify("the whole plan fails, so only the secrets are planned")
		return b.planSecrets(ctx, p.root)
	}
	return p, err
}

func (b *bootstrap) planSecrets(ctx context.Context, root *tfjson.ConfigModule) (*plan, error) {
	targets := targetsIn(root, "", nil)
	p, err := b.tf.plan(ctx, false, targets)
	if err != nil {
		return nil, err
	}
	if wider := targetsIn(root, "", p); !slices.Equal(wider, targets) {
		// If this fails, the modules that it adds may simply have no secrets today.
		if whole, err := b.tf.plan(ctx, false, wider); err == nil {
			return whole, nil
		}
	}
	return p, ctx.Err()
}

// choose sorts the plan's secrets into candidates, skipped and refused.
func (b *bootstrap) choose(ctx context.Context, p *plan) ([]candidate, error) {
	if err := b.checkSkips(p); err != nil {
		return nil, err
	}
	versioned, err := b.versionedSecrets(ctx, p)
	if err != nil {
		return nil, err
	}
	var candidates []candidate
	for _, c := range p.changes {
		if !c.is(secretType) && !c.is(regionalType) || c.does("delete") || c.does("forget") {
			continue
		}
		one := candidate{change: c, project: c.after.text("project"), id: c.after.text("secret_id")}
		if b.skips(c) {
			b.results[c.Address] = Skipped
			continue
		}
		if c.deletes() {
			b.refuse(c.Address, replacementError(c))
			continue
		}
		if reason := one.reasonToLeave(versioned[c.Address]); reason != "" {
			if b.results[c.Address] = Managed; !one.inState() {
				b.results[c.Address] = Skipped
				b.Notify(c.Address + " is left to Terraform: " + reason)
			}
			continue
		}
		one.spec, err = specOf(c)
		if err = errors.Join(err, gcpseed.CheckIDs(one.id)); err != nil {
			b.refuse(c.Address, err)
			continue
		}
		candidates = append(candidates, one)
	}
	return candidates, nil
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
			return fault.Usage("skip: the plan has nothing at %s", fault.Name(skip)).Hint("mind the shell's quoting; its secrets are: %s", fault.List(addresses))
		}
	}
	return nil
}

func (c candidate) reasonToLeave(versioned string) string {
	switch {
	case c.is(regionalType):
		return "it is regional"
	case versioned != "":
		return versioned
	case !blank(c.after["tags"]) || c.unknown("tags"):
		return "it has tags, so it would be replaced after an import"
	}
	for _, attribute := range append([]string{"secret_id", "project"}, specAttributes...) {
		// The API computes expire_time where the HCL does not set it.
		if c.unknown(attribute) && attribute != "expire_time" {
			return "its " + attribute + " is not known until apply"
		}
	}
	return ""
}

// checkFit refuses a secret that the next apply would replace, or that another
// address holds too. actual is nil if it does not exist yet.
func (b *bootstrap) checkFit(p *plan, c candidate, actual *pb.Secret) error {
	if c.inState() {
		return nil
	}
	if actual != nil && !samePlaces(actual.GetReplication(), c.spec.GetReplication()) {
		return replicationError(actual.GetReplication())
	}
	for _, other := range p.secretsInState {
		value := attributes(other.AttributeValues).text
		// A name has the project's number, whichever way the HCL spells the project.
		same := value("secret_id") == c.id && value("project") == c.project || actual != nil && value("name") == actual.GetName()
		forgets := func(planned change) bool { return planned.Address == other.Address && planned.does("forget") }
		if same && other.Address != c.Address && !slices.ContainsFunc(p.changes, forgets) {
			return fault.New("the same secret is in state as %s, and destroying that would delete every version", other.Address).
				Hint("after a rename, add a moved block from that address to this one")
		}
	}
	for _, other := range p.changes {
		if other.is(secretType) && other.Address != c.Address && !b.skips(other) && other.after.text("secret_id") == c.id && other.after.text("project") == c.project {
			return fault.New("%s describes the same secret", other.Address).Hint("keep one of them")
		}
	}
	if actual.GetLabels()["goog-terraform-provisioned"] != "" && !c.imports() {
		b.Notify("secret " + c.id + " was made for Terraform, but is not in this state; make sure that no other state or workspace manages it")
	}
	return nil
}
