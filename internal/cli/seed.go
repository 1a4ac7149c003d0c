package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"

	"tfsecrets/gcpseed"
	"tfsecrets/internal/query"
)

type seedCall struct {
	project
	seed     gcpseed.SeedOptions
	settings settings
}

func seedCommand() *command {
	c := &seedCall{}
	return &command{
		name:    "seed",
		summary: "Give a random placeholder to each secret that has never had a version",
		about: `Missing secrets are created. It is safe to rerun, to run in parallel and to kill: a
real value is never disabled or destroyed. If one arrives just before the placeholder,
seed puts it back on top or fails. When a kill or a lost reply hides that race, the
next seed does so instead, and status says unknown until then.`,
		example: `  tfsecrets seed --project my-project --secret db-password,api-key
  {"api-key":"seeded","db-password":"kept"}`,
		options: slices.Concat(c.options(), []query.Option{impersonateOption(&c.impersonate)}, c.settings.options(), seedOptions(&c.seed)),
		timeout: 15 * time.Minute,
		cleanup: 4 * time.Second,
		run:     c.run,
	}
}

func seedOptions(to *gcpseed.SeedOptions) []query.Option {
	placeholder := query.String(&to.Placeholder, "placeholder", "TEMPLATE", "the placeholder's text, in which {random} stands for 130 random bits")
	placeholder.Default = gcpseed.DefaultPlaceholder
	to.Rules = &gcpseed.SeedRules{}
	return []query.Option{
		placeholder,
		query.Map(&to.Rules.PlaceholderFor, "placeholder_for", "ID=TEMPLATE", "a template for one secret, such as a URL or a JSON document"),
		query.List(&to.Rules.Generate, "generate", "ID", "secrets whose random value is the real one, as for a session key"),
		query.List(&to.Rules.KnownPlaceholders, "known_placeholder", "TEXT", "another tool's placeholder; a latest version that equals it is recorded as one"),
		dryRunOption(&to.DryRun),
	}
}

func (c *seedCall) run(ctx context.Context, con *console) ([]byte, error) {
	ids, err := c.ids()
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		return nil, query.Missing("secret", "name the secrets, as in --secret db-password,api-key")
	}
	spec, err := c.settings.spec()
	if err != nil {
		return nil, err
	}
	c.seed.Rules.Generate = splitCommas(c.seed.Rules.Generate)
	if err := errors.Join(c.seed.Check(), c.seed.Rules.Check(ids)); err != nil {
		return nil, err
	}
	specs := map[string]*pb.Secret{}
	for _, id := range ids {
		specs[id] = spec
	}
	client, err := c.connect(ctx, con, c.id)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	done, err := client.Seed(ctx, specs, c.seed)
	return outcomes(con, done, err)
}
