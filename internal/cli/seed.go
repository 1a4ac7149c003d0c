package cli

import (
	"context"
	"slices"
	"time"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"

	"tfsecrets/gcpseed"
	"tfsecrets/internal/query"
	"tfsecrets/internal/replication"
)

type seedCall struct {
	project
	seed     gcpseed.SeedOptions
	replicas []string
	kmsKeys  []string
	labels   map[string]string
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
		options: slices.Concat(c.options(), []query.Option{
			impersonateOption(&c.impersonate),
			query.List(&c.replicas, "replica", "LOCATION", "create secrets with replicas in these locations; by default replication is automatic"),
			query.List(&c.kmsKeys, "kms_key", "NAME", "create secrets under this Cloud KMS key; with replica, one key in each location"),
			query.Map(&c.labels, "label", "NAME=VALUE", "create secrets with these labels"),
		}, seedOptions(&c.seed)),
		timeout: 15 * time.Minute,
		cleanup: 4 * time.Second,
		run:     c.run,
	}
}

func seedOptions(to *gcpseed.SeedOptions) []query.Option {
	placeholder := query.String(&to.Placeholder, "placeholder", "TEMPLATE", "the placeholder's text, in which {random} stands for 130 random bits")
	placeholder.Default = gcpseed.DefaultPlaceholder
	return []query.Option{placeholder, dryRunOption(&to.DryRun)}
}

func dryRunOption(to *bool) query.Option {
	return query.Bool(to, "dry_run", "report what would be done, and change nothing")
}

func (c *seedCall) run(ctx context.Context, con *console) ([]byte, error) {
	ids, err := c.ids()
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		return nil, query.Missing("secret", "name the secrets, as in --secret db-password,api-key")
	}
	places, err := replication.Match(splitCommas(c.replicas), splitCommas(c.kmsKeys))
	if err != nil {
		return nil, err
	}
	if err := c.seed.Check(); err != nil {
		return nil, err
	}
	specs := map[string]*pb.Secret{}
	for _, id := range ids {
		specs[id] = &pb.Secret{Replication: places, Labels: c.labels}
	}
	client, err := c.connect(ctx, con, c.id)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	done, err := client.Seed(ctx, specs, c.seed)
	return outcomes(con, done, err)
}
