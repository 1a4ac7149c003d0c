package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"

	"tfsecrets/gcpseed"
	"tfsecrets/internal/gcpauth"
	"tfsecrets/internal/query"
	"tfsecrets/internal/replication"
)

// project is the options that the Secret Manager commands share.
type project struct {
	id          string
	secrets     []string
	impersonate string

	credentials *gcpauth.Credentials
}

func (p *project) options() []query.Option {
	return []query.Option{
		query.String(&p.id, "project", "ID", "the Google Cloud project; by default GOOGLE_PROJECT"),
		query.List(&p.secrets, "secret", "ID", "the secrets' ids, as a list or separated by commas"),
	}
}

func impersonateOption(to *string) query.Option {
	return query.String(to, "impersonate_service_account", "EMAIL", "the Google service account to act as")
}

func requireOption(to *string, help string, choices ...string) query.Option {
	option := query.Choice(to, "require", help, choices...)
	option.IfEmpty = "so nothing is required"
	return option
}

func dryRunOption(to *bool) query.Option {
	return query.Bool(to, "dry_run", "report what would be done, and change nothing")
}

// settings are the options for the secrets that a command creates.
type settings struct {
	replicas, kmsKeys []string
	labels            map[string]string
}

func (s *settings) options() []query.Option {
	return []query.Option{
		query.List(&s.replicas, "replica", "LOCATION", "create secrets with replicas in these locations; by default replication is automatic"),
		query.List(&s.kmsKeys, "kms_key", "NAME", "create secrets under this Cloud KMS key; with replica, one key in each location"),
		query.Map(&s.labels, "label", "NAME=VALUE", "create secrets with these labels"),
	}
}

func (s *settings) spec() (*pb.Secret, error) {
	places, err := replication.Match(splitCommas(s.replicas), splitCommas(s.kmsKeys))
	return &pb.Secret{Replication: places, Labels: s.labels}, err
}

// ids returns the secrets, each once, after checking them.
func (p *project) ids() ([]string, error) {
	ids := slices.Compact(slices.Sorted(slices.Values(splitCommas(p.secrets))))
	return ids, gcpseed.CheckIDs(ids...)
}

func splitCommas(list []string) []string {
	var out []string
	for item := range strings.SplitSeq(strings.Join(list, ","), ",") {
		if item = strings.TrimSpace(item); item != "" {
			out = append(out, item)
		}
	}
	return out
}

func (p *project) connect(ctx context.Context, con *console, id string) (*gcpseed.Client, error) {
	if id = cmp.Or(id, gcpauth.Project()); id == "" {
		return nil, query.Missing("project", "give --project, or set GOOGLE_PROJECT")
	}
	if p.credentials == nil {
		var err error
		if p.credentials, err = gcpauth.Load(ctx, p.impersonate); err != nil {
			return nil, err
		}
	}
	quota := p.credentials.QuotaProject(id)
	options := append(p.credentials.ClientOptions(quota), gcpauth.Endpoint("GOOGLE_SECRET_MANAGER_CUSTOM_ENDPOINT")...)
	client, err := gcpseed.New(ctx, id, options...)
	if err == nil {
		client.Notify, client.QuotaProject = con.note, quota
	}
	return client, err
}

// outcomes makes the result. After a failure there is none, so what did get
// done is shown on standard error.
func outcomes[T ~string](con *console, done map[string]T, err error) ([]byte, error) {
	if err != nil || con.terminal {
		table(con, done)
	}
	if err != nil {
		return nil, err
	}
	result := query.Result{}
	for name, outcome := range done {
		result[name] = string(outcome)
	}
	return result.JSON(), nil
}
