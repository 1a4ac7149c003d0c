package tfimport

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
)

// harmless are the attributes that our apply may update: labels, and settings
// that exist only in Terraform. A change of annotations that reaches the API
// shows as effective_annotations, which is not among them.
var harmless = []string{"labels", "terraform_labels", "effective_labels", "annotations", "deletion_protection", "deletion_policy", "timeouts"}

// importAll imports the candidates, or writes blocks, once a plan with those
// imports has shown that it replaces none of them.
func (b *bootstrap) importAll(ctx context.Context, candidates []candidate) error {
	for len(candidates) > 0 {
		p, err := b.planImports(ctx, candidates)
		if p == nil {
			return err
		}
		count := len(candidates)
		for _, c := range p.changes {
			if i := indexOf(candidates, c.Address); i >= 0 && c.deletes() {
				b.refuse(c.Address, b.replacementError(c))
				candidates = slices.Delete(candidates, i, i+1)
			}
		}
		if len(candidates) < count {
			continue
		}
		if err != nil {
			return err
		}
		if b.Blocks {
			return b.writeBlocks(p, candidates)
		}
		if extra := beyondImports(p, candidates); extra != "" {
			b.Notify("importing one by one, because a targeted plan would also " + extra)
			return b.importEach(ctx, candidates)
		}
		defer b.Step("importing")()
		if err := b.tf.applyPlan(ctx); err != nil {
			return err
		}
		b.mark(candidates, Imported)
		break
	}
	return nil
}

func indexOf(candidates []candidate, address string) int {
	return slices.IndexFunc(candidates, func(c candidate) bool { return c.Address == address })
}

func (b *bootstrap) planImports(ctx context.Context, candidates []candidate) (*plan, error) {
	defer b.Step("checking that the import replaces nothing")()
	defer removeScratch(b.Dir)
	argument, err := writeScratch(b.Dir, candidates)
	if err != nil {
		return nil, err
	}
	var targets []string
	for _, c := range candidates {
		targets = append(targets, c.Address)
	}
	p, err := b.tf.plan(ctx, true, targets, argument)
	if err != nil {
		return p, err
	}
	for _, c := range candidates {
		if !slices.ContainsFunc(p.changes, func(planned change) bool { return planned.Address == c.Address && planned.imports() }) {
			return nil, fault.New("the plan does not import %s", c.Address).Hint("check TF_CLI_ARGS and that no other run changes the state, then run again")
		}
	}
	return p, nil
}

// importBlocks can use its strings as they are: Terraform writes addresses as
// escaped HCL, and the project and id have been checked.
func importBlocks(candidates []candidate) string {
	var b strings.Builder
	for _, c := range candidates {
		if !c.imports() {
			fmt.Fprintf(&b, "\nimport {\n  to = %s\n  id = %q\n}\n", c.Address, c.name())
		}
	}
	return b.String()
}

// beyondImports says what a plan would do that our apply may not, or "".
func beyondImports(p *plan, candidates []candidate) string {
	if len(p.actions) > 0 {
		return "invoke an action"
	}
	for _, c := range p.changes {
		ours := indexOf(candidates, c.Address) >= 0
		switch {
		case c.PreviousAddress != "":
			return "move " + c.PreviousAddress
		case !ours && c.imports():
			return "import " + c.Address
		case c.does("create") && len(p.configOf(c).Provisioners) > 0:
			return "create " + c.Address + " and run its provisioner"
		case c.does("no-op"), c.enablesAPI() && c.does("create"):
		case ours && c.does("update"):
			if other := slices.DeleteFunc(c.changed(), func(name string) bool { return slices.Contains(harmless, name) }); len(other) > 0 {
				return "change " + other[0] + " of " + c.Address
			}
		default:
			return c.actions() + " " + c.Address
		}
	}
	return ""
}

func (b *bootstrap) importEach(ctx context.Context, candidates []candidate) error {
	for i, c := range candidates {
		done := b.Step(fmt.Sprintf("importing %s (%d of %d)", c.Address, i+1, len(candidates)))
		err := b.tf.importOne(ctx, c.Address, c.name())
		if done(); ctx.Err() != nil {
			return err
		}
		if err != nil {
			b.refuse(c.Address, err)
			continue
		}
		b.report.Results[c.Address] = Imported
	}
	return nil
}

func writeError(path string, err error) error {
	return fault.New("cannot write %s: %s", path, input.Reason(err)).Hint("bootstrap needs to write in the root module's folder")
}
