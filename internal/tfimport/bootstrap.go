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

// Options configure Run.
type Options struct {
	Dir, Terraform string
	Vars           map[string]string
	VarFiles, Skip []string
	Seed           gcpseed.SeedOptions
	// Blocks writes import blocks and leaves the state alone.
	Blocks bool
	Adopt  string
	// Impersonating is the service account that Connect acts as, or "".
	Impersonating string

	Connect func(project string) (*gcpseed.Client, error)
	// Step announces work, and returns a function to call at its end.
	Step         func(what string) func()
	Notify, Warn func(message string)
}

// Report is what Run did.
type Report struct {
	Results map[string]string // by address
	// Unset has, by project, the secrets that still need a real value.
	Unset map[string][]string
	// Skipped says of each skipped secret why, and what to do about it.
	Skipped []string
}

type bootstrap struct {
	Options
	tf       *terraform
	place    string    // the digest of where the state lives
	holdings []holding // nil until the other workspaces have been read
	report   Report
	refusals []error
}

// Run does all that it can for each secret. The report is valid beside an error too.
func Run(ctx context.Context, opts Options) (report Report, err error) {
	b := &bootstrap{Options: opts, report: Report{Results: map[string]string{}, Unset: map[string][]string{}}}
	if b.tf, err = opts.terraform(); err != nil {
		return report, err
	}
	unlock, err := b.lockFolder(ctx)
	if err != nil {
		return report, err
	}
	defer unlock()
	private, err := os.MkdirTemp("", "tfsecrets-")
	if err == nil {
		defer os.RemoveAll(private)
		b.tf.planFile, err = filepath.Abs(filepath.Join(private, "plan"))
	}
	if err != nil {
		return report, fault.New("cannot make a private folder for plans: %s", input.Reason(err)).Hint(tempHint)
	}
	removeScratch(b.Dir)
	err = b.run(ctx)
	return b.report, errors.Join(append(b.refusals, err)...)
}

func (o Options) terraform() (*terraform, error) {
	if err := o.Seed.Check(); err != nil {
		return nil, err
	}
	if info, err := os.Stat(o.Dir); err != nil || !info.IsDir() {
		return nil, fault.New("%s is not a folder", fault.Name(o.Dir)).Hint("set dir to the root module")
	}
	binary, err := findBinary(o.Terraform, o.Dir)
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

func (b *bootstrap) run(ctx context.Context) error {
	p, err := b.discover(ctx)
	if err != nil {
		return err
	}
	b.place = placeOf(b.Dir, b.tf.workspace)
	projects, err := b.choose(ctx, p)
	if err != nil {
		return err
	}
	if len(projects)+len(b.report.Results)+len(b.refusals) == 0 {
		b.Notify("the plan in " + b.Dir + " has no " + secretType)
	}
	var toImport []candidate
	for _, id := range slices.Sorted(maps.Keys(projects)) {
		ready, err := b.prepare(ctx, p, projects[id])
		if errors.Is(err, gcpseed.ErrUnavailable) {
			return err // the other projects, and the import, would only wait in turn
		}
		if err != nil {
			b.refusals = append(b.refusals, err)
		}
		toImport = append(toImport, ready...)
	}
	if b.Seed.DryRun {
		b.mark(toImport, WouldImport)
		return nil
	}
	return b.importAll(ctx, toImport)
}

func (b *bootstrap) skip(address, why, next string) {
	b.report.Results[address] = Skipped
	b.report.Skipped = append(b.report.Skipped, address+" "+why+"; "+next)
}

// refuse does nothing if err is nil.
func (b *bootstrap) refuse(address string, err error) {
	for _, cause := range fault.All(err) {
		// A fault in the HCL is no fault in our own options.
		b.refusals = append(b.refusals, fault.New("%s: %s", address, cause.Cause).Hint("%s", cause.Next))
	}
}

func (b *bootstrap) mark(candidates []candidate, result string) {
	for _, c := range candidates {
		b.report.Results[c.Address] = result
	}
}
