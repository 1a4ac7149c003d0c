// Package tfimport finds the secrets in a root module's own plan, has them
// seeded, and imports the containers without letting Terraform replace one.
package tfimport

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"

	"tfsecrets/gcpseed"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
)

// What became of an address.
const (
	Imported    = "imported"
	Managed     = "managed"
	Written     = "written"
	Skipped     = "skipped"
	WouldImport = "would-import"
)

// enableWait is how long an API that we have just enabled may take to work.
const enableWait = 5 * time.Minute

// Options configure Run.
type Options struct {
	Dir, Terraform string
	Vars           map[string]string
	VarFiles, Skip []string
	Seed           gcpseed.SeedOptions
	// Blocks writes import blocks and leaves the state alone.
	Blocks bool

	Connect func(project string) (*gcpseed.Client, error)
	// Step announces work, and returns a function to call at its end.
	Step   func(what string) func()
	Notify func(message string)
}

// Report is what Run did.
type Report struct {
	Results map[string]string // by address
	// Unset has, by project, the secrets that still need a real value.
	Unset map[string][]string
}

type bootstrap struct {
	Options
	tf       *terraform
	results  map[string]string
	refusals []error
}

// Run does all that it can for each secret. The report is valid beside an error too.
func Run(ctx context.Context, opts Options) (report Report, err error) {
	b := &bootstrap{Options: opts, results: map[string]string{}}
	report = Report{Results: b.results, Unset: map[string][]string{}}
	if b.tf, err = opts.terraform(); err != nil {
		return report, err
	}
	private, err := os.MkdirTemp("", "tfsecrets-")
	if err == nil {
		defer os.RemoveAll(private)
		b.tf.planFile, err = filepath.Abs(filepath.Join(private, "plan"))
	}
	if err != nil {
		return report, fault.New("cannot make a private folder for plans: %s", input.Reason(err)).Hint("check TMPDIR")
	}
	removeScratch(b.Dir)
	err = b.run(ctx, report.Unset)
	return report, errors.Join(append(b.refusals, err)...)
}

func (o Options) terraform() (*terraform, error) {
	if err := o.Seed.Check(); err != nil {
		return nil, err
	}
	if info, err := os.Stat(o.Dir); err != nil || !info.IsDir() {
		return nil, fault.New("%s is not a folder", fault.Name(o.Dir)).Hint("set dir to the root module")
	}
	binary, err := findBinary(o.Terraform)
	tf := &terraform{binary: binary, dir: o.Dir}
	for _, path := range o.VarFiles {
		// Terraform looks in dir, and a shell completes from here.
		if _, err := os.Stat(filepath.Join(o.Dir, path)); err != nil {
			if _, err := os.Stat(path); err != nil {
				return nil, fault.New("var_file %s: no such file", fault.Name(path)).Hint("give a path relative to dir, or to the working directory")
			}
			path, _ = filepath.Abs(path)
		}
		tf.variables = append(tf.variables, "-var-file="+path)
	}
	for _, name := range slices.Sorted(maps.Keys(o.Vars)) {
		tf.variables = append(tf.variables, "-var="+name+"="+o.Vars[name])
	}
	return tf, err
}

func (b *bootstrap) run(ctx context.Context, unset map[string][]string) error {
	p, err := b.discover(ctx)
	if err != nil {
		return err
	}
	candidates, err := b.choose(ctx, p)
	if err != nil {
		return err
	}
	if len(candidates)+len(b.results)+len(b.refusals) == 0 {
		b.Notify("the plan in " + b.Dir + " has no " + secretType)
	}
	byProject := map[string][]candidate{}
	for _, c := range candidates {
		byProject[c.project] = append(byProject[c.project], c)
	}
	var toImport []candidate
	for _, project := range slices.Sorted(maps.Keys(byProject)) {
		var seeded []candidate
		if seeded, unset[project], err = b.seedProject(ctx, p, project, byProject[project]); err != nil {
			b.refusals = append(b.refusals, err)
		}
		for _, c := range seeded {
			if c.inState() {
				b.results[c.Address] = Managed
			} else {
				toImport = append(toImport, c)
			}
		}
	}
	if b.Seed.DryRun {
		b.mark(toImport, WouldImport)
		return nil
	}
	return b.importAll(ctx, toImport)
}

// seedProject returns the candidates that are ready, and the ids without a real value.
func (b *bootstrap) seedProject(ctx context.Context, p *plan, project string, candidates []candidate) (ready []candidate, unset []string, err error) {
	client, err := b.Connect(project)
	if err != nil {
		return nil, nil, err
	}
	defer client.Close()
	var ids []string
	for _, c := range candidates {
		ids = append(ids, c.id)
	}
	client.EnableWait = 0
	existing, describeErr := client.Describe(ctx, ids)
	if errors.Is(describeErr, gcpseed.ErrAPIDisabled) {
		if err := b.enableAPI(ctx, p, project, describeErr); err != nil {
			return nil, nil, err
		}
		if b.Seed.DryRun {
			return candidates, nil, nil
		}
		client.EnableWait = enableWait
		existing, describeErr = client.Describe(ctx, ids)
	}

	specs := map[string]*pb.Secret{}
	for _, c := range candidates {
		actual, described := existing[c.id]
		if !described {
			continue
		}
		if err := b.checkFit(p, c, actual); err != nil {
			b.refuse(c.Address, err)
			continue
		}
		specs[c.id], ready = c.spec, append(ready, c)
	}
	if len(specs) == 0 {
		return nil, nil, describeErr
	}
	defer b.Step("seeding the secrets in " + project + " that have no version")()
	outcomes, seedErr := client.Seed(ctx, specs, b.Seed)
	ready = slices.DeleteFunc(ready, func(c candidate) bool { return outcomes[c.id] == "" })
	unset, statusErr := stillUnset(ctx, client, outcomes)
	return ready, unset, errors.Join(describeErr, seedErr, statusErr)
}

func stillUnset(ctx context.Context, client *gcpseed.Client, outcomes map[string]gcpseed.Outcome) (unset []string, err error) {
	var kept []string
	for id, outcome := range outcomes {
		if outcome == gcpseed.Kept {
			kept = append(kept, id)
		} else {
			unset = append(unset, id)
		}
	}
	if len(kept) > 0 {
		var statuses map[string]gcpseed.Status
		statuses, err = client.Status(ctx, kept)
		for id, status := range statuses {
			if status.State != gcpseed.Set {
				unset = append(unset, id)
			}
		}
	}
	slices.Sort(unset)
	return unset, err
}

// enableAPI applies the configuration's own google_project_service, and only that.
func (b *bootstrap) enableAPI(ctx context.Context, p *plan, project string, disabled error) error {
	i := slices.IndexFunc(p.changes, func(c change) bool { return c.enablesAPI() && c.after.text("project") == project })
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

func (b *bootstrap) refuse(address string, err error) {
	for _, cause := range fault.All(err) {
		// A fault in the HCL is no fault in our own options.
		b.refusals = append(b.refusals, fault.New("%s: %s", address, cause.Cause).Hint("%s", cause.Next))
	}
}

func (b *bootstrap) mark(candidates []candidate, result string) {
	for _, c := range candidates {
		b.results[c.Address] = result
	}
}
