package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tfsecrets/gcpseed"
	"tfsecrets/internal/gcpauth"
	"tfsecrets/internal/query"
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
		query.List(&p.secrets, "secret", "ID", "the secrets' ids; a list, or separated by commas"),
	}
}

func impersonateOption(to *string) query.Option {
	return query.String(to, "impersonate_service_account", "EMAIL", "the Google service account to act as")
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
