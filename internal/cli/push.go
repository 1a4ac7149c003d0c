package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"tfsecrets/decrypt"
	"tfsecrets/gcpseed"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
	"tfsecrets/internal/prompt"
	"tfsecrets/internal/query"
	"tfsecrets/internal/source"
)

type pushCall struct {
	project   project
	source    source.Source
	want      source.Secrets
	settings  settings
	valueFile string
	prompt    bool
	create    bool
	require   string
	output    string
	push      gcpseed.PushOptions
}

func pushCommand() *command {
	c := &pushCall{create: true, output: "outcomes"}
	project := c.project.options()
	project[1].IfEmpty = "so it does not narrow down the secrets: every key of the file is pushed"
	create := query.Bool(&c.create, "create", "create a secret that is missing; with false, that is an error")
	create.Default = "true"
	return &command{
		name:    "push",
		summary: "Put real values into Secret Manager, from a sops file, standard input or a prompt",
		about: `It fills missing, empty and placeholder secrets. With sync it also replaces what an
earlier push added, and with overwrite anything. From a sops file the ids are its
top-level keys, or the names in pick; secret narrows them down. Values go byte for
byte, a final line break included.

Do not run it from data "external", where it would write during every plan. Give the
file to modules/gcp-secrets instead.`,
		example: `  tfsecrets push --project my-project --file production.yaml --sync
  {"api-key":"added","db-password":"unchanged"}

  printf %s "$TOKEN" | tfsecrets push --secret api-key --value-file -

  tfsecrets push --project my-project --prompt`,
		options: slices.Concat(project, sourceOptions(&c.source), []query.Option{
			query.String(&c.valueFile, "value_file", "PATH", "take the one secret's value from this file, or from standard input with -"),
			query.Bool(&c.prompt, "prompt", "ask on the terminal for each secret that still needs a value"),
			query.Bool(&c.want.AsJSON, "as_json", "store a map or a list as JSON text"),
			query.Bool(&c.push.Sync, "sync", "also replace a value that an earlier push added, but none that anyone else added"),
			query.Bool(&c.push.Overwrite, "overwrite", "add a version even where the latest is another real value"),
			requireOption(&c.require, "exit with status 3 if any secret is kept, or with prompt skipped", "pushed"),
			create,
		}, c.settings.options(), []query.Option{
			query.Choice(&c.output, "output", "sealed only prints each value's marker, which needs no key and writes nothing", "outcomes", "sealed"),
			plannedOption(&c.want.Planned),
			dryRunOption(&c.push.DryRun),
		}),
		timeout:     15 * time.Minute,
		cleanup:     4 * time.Second,
		dataOnStdin: func() bool { return c.valueFile == "-" },
		run:         c.run,
	}
}

func (c *pushCall) run(ctx context.Context, con *console) ([]byte, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	if c.output == "sealed" {
		return printed(c.source.Markers(ctx, c.want))
	}
	values, err := c.values(ctx, con)
	if err != nil {
		return nil, err
	}
	c.project.impersonate = c.source.Identity.ImpersonateServiceAccount
	client, err := c.project.connect(ctx, con, c.project.id)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	var done map[string]gcpseed.Outcome
	if c.prompt {
		done, err = c.askEach(ctx, con, client, c.want.Only)
	} else {
		done, err = client.PushValues(ctx, values, c.push)
	}
	out, err := outcomes(con, done, err)
	unmet, remedy := gcpseed.Kept, "put the secret's present value into the file, or replace it with overwrite"
	if c.prompt {
		unmet, remedy = skipped, "run it again when you have those values"
	}
	left := slices.DeleteFunc(slices.Sorted(maps.Keys(done)), func(id string) bool { return done[id] != unmet })
	if err == nil && c.require != "" && len(left) > 0 {
		err = fault.New("not pushed: %s", strings.Join(left, ", ")).Kind(errGate).Hint("%s", remedy)
	}
	return out, err
}

// check completes the options, and refuses those that do not go together.
func (c *pushCall) check() (err error) {
	if c.want.Only, err = c.project.ids(); err != nil {
		return err
	}
	fromFile := c.source.Given() || c.source.Narrowed() || c.want.Planned != nil || c.output == "sealed"
	switch {
	case c.prompt && (fromFile || c.valueFile != ""):
		return fault.Usage("prompt goes with no sops file and no value_file").Hint("write --prompt alone, or with --secret")
	case c.valueFile != "" && (fromFile || len(c.want.Only) != 1):
		return fault.Usage("value_file goes with exactly one secret, and with no sops file").Hint("write --secret ID --value-file PATH")
	case c.project.secrets != nil && len(c.want.Only) == 0:
		return fault.Usage("secret is an empty list").Hint("leave it out to push every key of the file")
	case !c.prompt && c.valueFile == "" && !c.source.Given():
		return query.Missing("file, value_file or prompt", "name a sops file with --file, or pipe one value into --secret ID --value-file -")
	}
	c.push.MustExist = !c.create
	c.push.Spec, err = c.settings.spec()
	return err
}

func (c *pushCall) values(ctx context.Context, con *console) (map[string]gcpseed.Value, error) {
	var value []byte
	var err error
	switch {
	case c.prompt && !isTerminal(con.In):
		return nil, prompt.ErrNoTerminal
	case c.prompt:
		return nil, nil
	case c.valueFile == "":
		values, warnings, err := c.source.Values(ctx, c.want)
		for _, warning := range warnings {
			con.warn(warning)
		}
		return values, err
	case c.valueFile == "-":
		value, err = con.data(gcpseed.MaxPayload)
	default:
		value, err = input.File(c.valueFile, gcpseed.MaxPayload)
		err = fault.In("value_file", err) // not its path, in case that is the value
	}
	warnOfValue(con, value)
	return map[string]gcpseed.Value{c.want.Only[0]: {Data: value}}, err
}

func warnOfValue(con *console, value []byte) {
	if decrypt.LooksEncrypted(value) {
		con.warn("the value is a sops file, and goes in still encrypted; --file would decrypt it")
	}
	if n := len(value); n > 1 && slices.Index(value, '\n') == n-1 {
		con.warn("the value ends in a line break, which is kept; `printf %s` adds none")
	}
}
