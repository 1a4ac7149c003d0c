package tfimport

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"

	"tfsecrets/gcpseed"
	"tfsecrets/internal/fault"
)

// enableWait is how long an API that we have just enabled may take to work.
const enableWait = 5 * time.Minute

// project is the work in Secret Manager for one project.
type project struct {
	id     string
	toSeed []candidate
	// unseeded are in state, and get their versions from somewhere else.
	unseeded []candidate
	// doomed are in state, and the next apply would delete them.
	doomed []change
}

// prepare seeds a project's secrets, and returns those that are ready to be imported.
func (b *bootstrap) prepare(ctx context.Context, p *plan, work *project) (toImport []candidate, err error) {
	client, err := b.Connect(work.id)
	if err != nil && len(work.toSeed) == 0 {
		b.Warn("the secrets in " + work.id + " were not checked: " + fault.Of(err).Cause)
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer client.Close()
	client.EnableWait = 0

	described, describeErr := describe(ctx, client, work.toSeed)
	if errors.Is(describeErr, gcpseed.ErrAPIDisabled) {
		if err := b.enableAPI(ctx, p, client, work.id, describeErr); err != nil {
			return nil, err
		}
		if b.Seed.DryRun {
			return slices.DeleteFunc(work.toSeed, func(c candidate) bool { return c.inState() || b.mustWait(p, c) }), nil
		}
		client.EnableWait = enableWait
		described, describeErr = describe(ctx, client, work.toSeed)
	}
	described = slices.DeleteFunc(described, func(c candidate) bool {
		err := b.checkFit(p, c)
		if err == nil {
			err = b.checkOwner(ctx, c)
		}
		b.refuse(c.Address, err)
		return err != nil || b.mustWait(p, c)
	})
	seeded, seedErr := b.seed(ctx, client, work.id, described)
	if err = errors.Join(describeErr, seedErr); errors.Is(err, gcpseed.ErrUnavailable) {
		return nil, err
	}

	managed := work.unseeded
	for _, c := range seeded {
		if c.inState() {
			managed = append(managed, c)
		} else {
			toImport = append(toImport, c)
		}
	}
	b.markManaged(ctx, client, managed)
	b.warnOfDeletions(ctx, client, work.doomed)
	return b.adopt(ctx, client, toImport), err
}

// describe returns the candidates that could be looked up, each with its actual secret if it exists.
func describe(ctx context.Context, client *gcpseed.Client, candidates []candidate) (described []candidate, err error) {
	var ids []string
	for _, c := range candidates {
		ids = append(ids, c.id)
	}
	existing, err := client.Describe(ctx, ids)
	for _, c := range candidates {
		if actual, ok := existing[c.id]; ok {
			c.actual = actual
			described = append(described, c)
		}
	}
	return described, err
}

// seed returns the candidates that now have a version, each marked if that is a real value.
func (b *bootstrap) seed(ctx context.Context, client *gcpseed.Client, project string, candidates []candidate) ([]candidate, error) {
	if len(candidates) == 0 {
		return nil, nil
	}
	defer b.Step("seeding the secrets in " + project + " that have no version")()
	specs := map[string]*pb.Secret{}
	for _, c := range candidates {
		specs[c.id] = c.spec
	}
	outcomes, seedErr := client.Seed(ctx, specs, b.Seed)
	var kept []string
	for id, outcome := range outcomes {
		if outcome == gcpseed.Kept {
			kept = append(kept, id)
		}
	}
	statuses, statusErr := statusOf(ctx, client, kept)
	var seeded []candidate
	for _, c := range candidates {
		status, known := statuses[c.id]
		if outcomes[c.id] == "" || outcomes[c.id] == gcpseed.Kept && !known {
			continue
		}
		generated := !known && slices.Contains(b.Seed.Rules.Generate, c.id)
		if status.State != gcpseed.Set && !generated {
			b.report.Unset[project] = append(b.report.Unset[project], c.id)
		}
		c.real = known && mayBeReal(status)
		seeded = append(seeded, c)
	}
	slices.Sort(b.report.Unset[project])
	return seeded, errors.Join(seedErr, statusErr)
}

// statusOf keeps an empty list from meaning the whole project.
func statusOf(ctx context.Context, client *gcpseed.Client, ids []string) (map[string]gcpseed.Status, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return client.Status(ctx, ids)
}

// mayBeReal is true unless the secret is known to have had no version but a placeholder.
func mayBeReal(s gcpseed.Status) bool {
	onlyPlaceholder := s.State == gcpseed.Placeholder && s.Version == 1
	return s.State != gcpseed.Missing && s.State != gcpseed.Empty && !onlyPlaceholder
}

func (b *bootstrap) warnOfDeletions(ctx context.Context, client *gcpseed.Client, doomed []change) {
	var ids []string
	for _, c := range doomed {
		ids = append(ids, c.before.text("secret_id"))
	}
	statuses, _ := statusOf(ctx, client, ids) // a secret whose status is not known gets the warning too
	for i, c := range doomed {
		if mayBeReal(statuses[ids[i]]) {
			b.Warn("the next apply would delete secret " + ids[i] + " (" + c.Address + ") with its real value. " +
				"To keep the secret, put it back in the configuration, or run " + b.tf.stateRm(c.Address))
		}
	}
}

// enableAPI applies the configuration's own google_project_service, and only that.
func (b *bootstrap) enableAPI(ctx context.Context, p *plan, client *gcpseed.Client, project string, disabled error) error {
	// The API may be off in the quota project, where enabling it in this one would not help.
	i := slices.IndexFunc(p.changes, func(c change) bool {
		return c.enablesAPI() && c.after.text("project") == cmp.Or(client.QuotaProject, project)
	})
	if i < 0 {
		return disabled
	}
	address := p.changes[i].Address
	if b.Seed.DryRun {
		b.Notify("the Secret Manager API is off in " + project + "; a real run would apply " + address + " first")
		return nil
	}
	defer b.Step("enabling the Secret Manager API with " + address)()
	narrow, err := b.tf.plan(ctx, true, []string{address})
	if err != nil {
		return errors.Join(err, disabled)
	}
	if extra := beyondImports(narrow, nil); extra != "" {
		return fault.In("applying "+address+" would also "+extra+", so it is left alone", disabled)
	}
	return b.tf.applyPlan(ctx)
}
