package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"tfsecrets/gcpseed"
	"tfsecrets/internal/gcpauth"
	"tfsecrets/internal/query"
	"tfsecrets/internal/tfimport"
)

type bootstrapCall struct {
	project project
	options tfimport.Options
	mode    string
}

func bootstrapCommand() *command {
	c := &bootstrapCall{options: tfimport.Options{Dir: ".", Adopt: tfimport.AdoptUnowned}, mode: "state"}
	dir := query.String(&c.options.Dir, "dir", "PATH", "the root module")
	dir.Default = c.options.Dir
	return &command{
		name:    "bootstrap",
		summary: "Create, seed and import the secrets that a root module describes",
		about: `It finds each google_secret_manager_secret in the module's own plan, and refuses one
that the next apply would replace or that another state holds. Give it the same variables
and workspace as your apply. Its own apply only imports those secrets, updates their
labels, and enables the Secret Manager API where the configuration does.`,
		example: `  tfsecrets bootstrap --dir infra --var project=my-project
  {"google_secret_manager_secret.app[\"api-key\"]":"imported"}`,
		options: slices.Concat([]query.Option{
			dir,
			query.String(&c.options.Terraform, "terraform", "PATH", "the program to run; by default the one that initialised dir, or else terraform or tofu from PATH"),
			query.Map(&c.options.Vars, "var", "NAME=VALUE", "the root module's input variables; give a secret one in the environment, as TF_VAR_NAME"),
			query.List(&c.options.VarFiles, "var_file", "PATH", "files of input variables"),
			query.List(&c.options.Skip, "skip", "ADDRESS", "instances, resources or modules to leave alone"),
			query.Choice(&c.mode, "import", "import into the state now, or write import blocks to "+tfimport.BlocksFile, "state", "blocks"),
			query.Choice(&c.options.Adopt, "adopt", "whether to import a secret that has a real value; unowned does, unless another state holds it",
				tfimport.AdoptUnowned, tfimport.AdoptNever, tfimport.AdoptAlways),
			impersonateOption(&c.project.impersonate),
		}, seedOptions(&c.options.Seed)),
		timeout: 30 * time.Minute,
		cleanup: 40 * time.Second,
		run:     c.run,
	}
}

func (c *bootstrapCall) run(ctx context.Context, con *console) ([]byte, error) {
	c.options.Blocks = c.mode == "blocks"
	c.options.Seed.Rules.Generate = splitCommas(c.options.Seed.Rules.Generate)
	c.options.Step, c.options.Notify, c.options.Warn = con.step, con.note, con.warn
	c.options.Impersonating = gcpauth.Account(c.project.impersonate)
	c.options.Connect = func(project string) (*gcpseed.Client, error) { return c.project.connect(ctx, con, project) }
	report, err := tfimport.Run(ctx, c.options)
	out, err := outcomes(con, report.Results, err)
	for _, project := range slices.Sorted(maps.Keys(report.Unset)) {
		if ids := report.Unset[project]; len(ids) > 0 {
			con.note("these still need a real value: " + strings.Join(ids, ", "))
			con.note("add them with `tfsecrets push --prompt --project " + project + "`, or at https://console.cloud.google.com/security/secret-manager?project=" + project)
		}
	}
	for _, skipped := range report.Skipped {
		con.note(skipped)
	}
	return out, err
}
