package cli

import (
	"context"
	"slices"
	"time"

	"tfsecrets/decrypt"
	"tfsecrets/gcpseed"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
	"tfsecrets/internal/query"
	"tfsecrets/internal/source"
)

type pushCall struct {
	project   project
	source    source.Source
	valueFile string
	push      gcpseed.PushOptions
}

func pushCommand() *command {
	c := &pushCall{}
	return &command{
		name:    "push",
		summary: "Put real values into Secret Manager, from a sops file or standard input",
		about: `It fills missing, empty and placeholder secrets, and keeps any other unless overwrite
is given. From a sops file the ids are its top-level keys, or the names in pick;
secret narrows them down. Values go byte for byte, a final line break included.`,
		example: `  tfsecrets push --project my-project --file production.yaml
  {"api-key":"added","db-password":"unchanged"}

  printf %s "$TOKEN" | tfsecrets push --secret api-key --value-file -`,
		options: slices.Concat(c.project.options(), sourceOptions(&c.source), []query.Option{
			query.String(&c.valueFile, "value_file", "PATH", "take the one secret's value from this file, or from standard input with -"),
			query.Bool(&c.push.Overwrite, "overwrite", "add a version even where the latest is another real value"),
			dryRunOption(&c.push.DryRun),
		}),
		timeout:     15 * time.Minute,
		dataOnStdin: func() bool { return c.valueFile == "-" },
		run:         c.run,
	}
}

func (c *pushCall) run(ctx context.Context, con *console) ([]byte, error) {
	ids, err := c.project.ids()
	if err != nil {
		return nil, err
	}
	var values map[string][]byte
	switch {
	case c.valueFile != "" && (c.source.Given() || c.source.Narrowed() || len(ids) != 1):
		return nil, fault.Usage("value_file goes with exactly one secret, and with no sops file").Hint("write --secret ID --value-file PATH")
	case c.project.secrets != nil && len(ids) == 0:
		return nil, fault.Usage("secret is an empty list").Hint("leave it out to push every key of the file")
	case c.valueFile != "":
		values, err = c.fromValueFile(con, ids[0])
	case !c.source.Given():
		return nil, query.Missing("file or value_file", "name a sops file with --file, or pipe one value into --secret ID --value-file -")
	default:
		values, err = c.source.Secrets(ctx, ids)
	}
	if err != nil {
		return nil, err
	}
	c.project.impersonate = c.source.Identity.ImpersonateServiceAccount
	client, err := c.project.connect(ctx, con, c.project.id)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	done, err := client.Push(ctx, values, c.push)
	return outcomes(con, done, err)
}

func (c *pushCall) fromValueFile(con *console, id string) (values map[string][]byte, err error) {
	var value []byte
	if c.valueFile == "-" {
		value, err = con.data(gcpseed.MaxPayload)
	} else if value, err = input.File(c.valueFile, gcpseed.MaxPayload); err != nil {
		// Someone may have put the value where its path belongs.
		err = fault.In("value_file", err)
	}
	if err == nil && decrypt.LooksEncrypted(value) {
		con.warn("the value is a sops file, and goes in still encrypted; --file would decrypt it")
	}
	if n := len(value); n > 1 && slices.Index(value, '\n') == n-1 {
		con.warn("the value ends in a line break, which is kept; `printf %s` adds none")
	}
	return map[string][]byte{id: value}, err
}
