// Package gcpauth follows the Terraform google provider's rules for project,
// credentials and endpoints, most of which Google's Go clients ignore.
package gcpauth

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"strconv"
	"strings"

	"cloud.google.com/go/auth"
	"google.golang.org/api/option"

	"tfsecrets/internal/input"
)

const (
	scope           = "https://www.googleapis.com/auth/cloud-platform"
	defaultUniverse = "googleapis.com"
)

// The clients' debug log holds payloads and tokens.
var noLog = slog.New(slog.DiscardHandler)

// Project is the provider's default project, or "".
func Project() string {
	_, project := firstSet("GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT")
	return project
}

// Account is the service account to impersonate, or "". The option outranks the provider's variable.
func Account(option string) string {
	return cmp.Or(option, os.Getenv("GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"))
}

// Credentials are one identity, loaded once.
type Credentials struct {
	// Origin says where the identity came from, for messages.
	Origin string
	// Universe is the domain of the APIs, which differs in sovereign clouds.
	Universe string
	// FileQuotaProject is the one that the credentials file names. Google's
	// clients send it with every request, and the provider does not.
	FileQuotaProject string

	tokens auth.TokenProvider
}

// Load finds the identity.
func Load(ctx context.Context, impersonate string) (*Credentials, error) {
	c, err := find(ctx)
	if err != nil {
		return nil, err
	}
	c.Universe = cmp.Or(os.Getenv("GOOGLE_CLOUD_UNIVERSE_DOMAIN"), c.Universe, defaultUniverse)
	if account := Account(impersonate); account != "" {
		return c.impersonating(ctx, account)
	}
	return c, nil
}

// CheckLogin fetches the token ahead of a gRPC call, which would lose the reason for a failure.
func (c *Credentials) CheckLogin(ctx context.Context) error {
	_, err := c.tokens.Token(ctx)
	return err
}

// QuotaProject is the project that the provider bills for a request about project, or "".
func (c *Credentials) QuotaProject(project string) string {
	fromVariable := os.Getenv("GOOGLE_CLOUD_QUOTA_PROJECT")
	if override, _ := strconv.ParseBool(os.Getenv("USER_PROJECT_OVERRIDE")); override {
		return cmp.Or(os.Getenv("GOOGLE_BILLING_PROJECT"), project, fromVariable)
	}
	return fromVariable
}

// ClientOptions configures a client that bills quotaProject, if that is not "".
func (c *Credentials) ClientOptions(quotaProject string) []option.ClientOption {
	fixed := func(value string) auth.CredentialsPropertyFunc {
		return func(context.Context) (string, error) { return value, nil }
	}
	return []option.ClientOption{
		option.WithAuthCredentials(auth.NewCredentials(&auth.CredentialsOptions{
			TokenProvider: c.tokens, UniverseDomainProvider: fixed(c.Universe), QuotaProjectIDProvider: fixed(quotaProject),
		})),
		option.WithQuotaProject(quotaProject),
		option.WithUniverseDomain(c.Universe),
		option.WithTelemetryDisabled(),
		option.WithLogger(noLog),
	}
}

// Endpoint applies one of the provider's *_CUSTOM_ENDPOINT variables. Those
// end in the API's version, which the Go clients add themselves.
func Endpoint(variable string) []option.ClientOption {
	url := os.Getenv(variable)
	if url == "" {
		return nil
	}
	return []option.ClientOption{option.WithEndpoint(strings.TrimSuffix(strings.TrimRight(url, "/"), "/v1"))}
}

func firstSet(names ...string) (name, value string) {
	for _, name := range names {
		if value := input.Unquote(os.Getenv(name)); value != "" {
			return name, value
		}
	}
	return "", ""
}
