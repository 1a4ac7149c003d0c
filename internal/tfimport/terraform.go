package tfimport

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/proc"
)

// shutdown is how long an interrupted Terraform gets to save state and unlock.
const shutdown = 30 * time.Second

// terraform runs Terraform or OpenTofu in one root module.
type terraform struct {
	binary, dir string
	// workspace is fixed at the start, so that a `workspace select` by someone else cannot redirect us.
	workspace string
	variables []string // -var and -var-file arguments
	planFile  string   // holds sensitive variables, so its folder is private
}

var (
	errNeedsInit    = errors.New("the folder is not initialised")
	errNoWorkspaces = errors.New("the backend has no workspaces")
)

// name is what a user types to run the tool.
func (t *terraform) name() string { return filepath.Base(t.binary) }

// stateRm is the command, for a hint, that makes Terraform forget a resource without deleting it.
func (t *terraform) stateRm(address string) string {
	return "`" + t.name() + " state rm " + shellQuote(address) + "`"
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func (t *terraform) run(ctx context.Context, c command) ([]byte, error) {
	args := c.args
	cmd := proc.Graceful(ctx, shutdown, t.binary, args...)
	cmd.Env = slices.Concat(os.Environ(), []string{"TF_WORKSPACE=" + t.workspace}, c.env)
	cmd.Dir = t.dir
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if err == nil {
		return stdout.Bytes(), nil
	}
	command := t.name() + " " + args[0]
	if ctx.Err() != nil {
		return nil, fault.In(command, ctx.Err())
	}
	next := "run `" + command + "` there for the details, which are withheld because they can show values"
	if args[0] == "import" {
		next = "use import = blocks, and let your own apply import it"
	}
	failure := fault.New("%s failed in %s%s", command, t.dir, headlines(stdout.String(), stderr.String())).Hint("%s", next)
	if err := t.checkTempSpace(); err != nil {
		return nil, fault.In(command+" failed", err)
	}
	said := strings.Join(strings.Fields(stdout.String()+stderr.String()), " ")
	if strings.Contains(said, "terraform init") || strings.Contains(said, "tofu init") {
		return nil, failure.Kind(errNeedsInit)
	}
	if strings.Contains(said, "workspaces not supported") {
		return nil, failure.Kind(errNoWorkspaces)
	}
	return nil, failure
}

const tempHint = "free some space in the temporary folder, or point TMPDIR at another one"

// checkTempSpace looks for itself, because Terraform reports a full disk in many ways, or as a provider that crashed.
func (t *terraform) checkTempSpace() error {
	probe := t.planFile + ".probe"
	defer os.Remove(probe)
	if err := os.WriteFile(probe, make([]byte, 1<<20), 0o600); errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fault.New("the temporary folder %s is full", os.TempDir()).Hint(tempHint)
	}
	return nil
}

// headlines keeps each error's title and place. The rest quotes source, values
// and other programs' output, and so can a title from its first colon or quote on.
func headlines(stdout, stderr string) string {
	var lines []string
	quoting := regexp.MustCompile(`[\n:"]|\B'|$`) // an apostrophe inside a word starts no quote
	add := func(title, place string) {
		if line := "\n  " + title[:quoting.FindStringIndex(title)[0]] + place; !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	// Without -json, only the very first line is sure to be a title.
	if title, ok := strings.CutPrefix(strings.TrimSpace(stderr), "Error: "); ok {
		add(title, "")
	}
	unset := regexp.MustCompile(`^The root module input variable ("[\w-]+") is not set`)
	for line := range strings.Lines(stdout) {
		d, place := gjson.Get(line, "diagnostic"), ""
		if file := d.Get("range.filename"); file.Exists() {
			place = " (" + file.Str + " line " + d.Get("range.start.line").Raw + ")"
		}
		if name := unset.FindStringSubmatch(d.Get("detail").Str); name != nil {
			place += ": give " + name[1] + " with --var or --var-file"
		}
		if d.Get("severity").Str == "error" {
			add(d.Get("summary").Str, place)
		}
	}
	return strings.Join(lines, "")
}

func (t *terraform) init(ctx context.Context) error {
	// init may have to choose the workspace itself.
	_, err := t.run(ctx, command{args: []string{"init", "-input=false", "-no-color"}, env: []string{"TF_WORKSPACE=" + os.Getenv("TF_WORKSPACE")}})
	t.workspace = currentWorkspace(t.dir)
	return err
}

// plan saves a plan and reads it. A failed plan comes back beside its error
// if Terraform wrote one.
func (t *terraform) plan(ctx context.Context, refresh bool, targets []string, extra ...string) (*plan, error) {
	if err := os.Remove(t.planFile); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	_, planErr := t.run(ctx, t.planCommand(refresh, targets, extra))
	if _, err := os.Stat(t.planFile); planErr != nil && err != nil {
		return nil, planErr
	}
	text, err := t.run(ctx, command{args: []string{"show", "-json", t.planFile}})
	if err != nil && planErr != nil {
		return nil, planErr
	}
	if err != nil {
		return nil, err
	}
	p, err := parsePlan(text)
	if err != nil || p.errored && planErr == nil {
		return nil, fault.New("the plan is not in a form that this release knows").Hint("use Terraform 1.5 or later, or OpenTofu, without a wrapper that adds output")
	}
	return p, planErr
}

// applyPlan applies the plan that was last saved, and nothing else.
func (t *terraform) applyPlan(ctx context.Context) error {
	_, err := t.run(ctx, t.applyCommand())
	return err
}

func (t *terraform) importOne(ctx context.Context, address, id string) error {
	_, err := t.run(ctx, t.importCommand(address, id))
	return err
}
