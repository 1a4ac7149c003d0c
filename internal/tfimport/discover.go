package tfimport

import (
	"context"
	"errors"
	"slices"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"

	tfjson "github.com/hashicorp/terraform-json"
)

// candidate is a secret in the configuration that is to be seeded.
type candidate struct {
	change
	project, id string
	spec        *pb.Secret // as the HCL describes it
	actual      *pb.Secret // nil if it did not exist before this run
	real        bool       // it may hold a real value
}

// isSecret compares with a secret in some state. A name has the project's
// number, whichever way the HCL spells the project.
func (c candidate) isSecret(name, project, id string) bool {
	return id == c.id && project == c.project || c.actual != nil && name == c.actual.GetName()
}

func (c candidate) name() string { return "projects/" + c.project + "/secrets/" + c.id }

// inState is false too for one that an import block is about to bring in.
func (c candidate) inState() bool { return !c.does("create") && !c.imports() }

// discover plans without asking any API, since the API may still be off.
func (b *bootstrap) discover(ctx context.Context) (*plan, error) {
	defer b.Step("reading the plan")()
	b.tf.workspace = currentWorkspace(b.Dir)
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
