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
		about: `It creates the secrets that are missing. You can rerun it, run it in parallel or kill
it: a real value is never disabled or destroyed.

If someone adds a real value at the same moment, seed makes that value the latest
again, or fails and says so. If seed is killed before it can do that, status says
unknown until the next seed has repaired it.`,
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
		query.Map(&to.Rules.PlaceholderFor, "placeholder_for", "ID=TEMPLATE", "the placeholder's text for one secret, for a service that expects a URL or JSON"),
		query.List(&to.Rules.Generate, "generate", "ID", "give these secrets a random value that counts as real, as for a session key"),
		query.List(&to.Rules.KnownPlaceholders, "known_placeholder", "TEXT", "the text of another tool's placeholder; a secret with this value then counts as a placeholder"),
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
