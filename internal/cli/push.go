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
	create := query.Bool(&c.create, "create", "create each secret that is missing; with false, a missing secret is an error")
	create.Default = "true"
	return &command{
		name:    "push",
		summary: "Put real values into Secret Manager, from a sops file, standard input or a prompt",
		about: `It fills each secret that is missing, has no version or holds a placeholder. With
--sync it also replaces values that an earlier push added. With --overwrite it replaces
any value.

The secrets' ids are the top-level keys of the sops file, or the names in --pick. Use
--secret to push only some. A value is stored exactly, with any final line break.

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
			query.Bool(&c.push.Sync, "sync", "also replace values that an earlier push added; values that anyone else added are kept"),
			query.Bool(&c.push.Overwrite, "overwrite", "add the value even if the secret already has another real value"),
			requireOption(&c.require, "exit with status 3 if a secret keeps another value, or is skipped at the prompt", "pushed"),
			create,
		}, c.settings.options(), []query.Option{
			query.Choice(&c.output, "output", "the form of the result; sealed only prints each value's marker, and needs no key", "outcomes", "sealed"),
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
		err = fault.New("these secrets were not pushed: %s", strings.Join(left, ", ")).Kind(errGate).Hint("%s", remedy)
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
		return fault.Usage("prompt cannot be used together with a sops file or value_file").Hint("write --prompt alone, or with --secret")
	case c.valueFile != "" && (fromFile || len(c.want.Only) != 1):
		return fault.Usage("value_file needs exactly one secret, and cannot be used together with a sops file").Hint("write --secret ID --value-file PATH")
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
