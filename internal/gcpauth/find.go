package gcpauth

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"strings"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	"github.com/tidwall/gjson"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
)

const maxCredentials = 1 << 20

// find looks for credentials in the provider's order.
func find(ctx context.Context) (*Credentials, error) {
	if name, token := firstSet("GOOGLE_OAUTH_ACCESS_TOKEN"); token != "" {
		return fromToken(name, token)
	}
	options := &credentials.DetectOptions{Scopes: []string{scope}, Logger: noLog}
	if name, value := firstSet("GOOGLE_CREDENTIALS", "GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON"); value != "" {
		data := input.Text([]byte(value))
		if !json.Valid(data) {
			file, _ := input.File(value, maxCredentials) // an empty file is refused below
			data = input.Text(file)
		}
		found, err := credentials.NewCredentialsFromJSON(credentials.CredType(gjson.GetBytes(data, "type").Str), data, options)
		if err != nil {
			return nil, fault.New("%s holds neither a credentials file's path nor its JSON", name).
				Hint("set it to the path or the whole contents of a service account key or workload identity file")
		}
		return fromFound(ctx, name, found), nil
	}
	found, err := credentials.DetectDefault(options)
	if err != nil {
		return nil, fault.New("no usable Google credentials in GOOGLE_OAUTH_ACCESS_TOKEN, GOOGLE_CREDENTIALS or the application default credentials").
			Hint("set one of them, or run `gcloud auth application-default login`; credentials in a provider block do not reach this program")
	}
	return fromFound(ctx, "the application default credentials", found), nil
}

// fromToken takes a token or the path of a file that holds one, as the provider does.
func fromToken(variable, token string) (*Credentials, error) {
	if _, err := os.Stat(input.Home(token)); err == nil || strings.IndexAny(token, "/~.") == 0 {
		file, err := input.File(token, maxCredentials)
		if token = input.Unquote(string(input.Text(file))); err != nil || token == "" {
			return nil, fault.New("%s names a file that is missing, empty or cannot be read", variable).
				Hint("set it to an access token, or to the path of a file that holds one")
		}
	}
	return &Credentials{Origin: variable, tokens: tokenFunc(func(context.Context) (*auth.Token, error) {
		return &auth.Token{Value: token}, nil
	})}, nil
}

func fromFound(ctx context.Context, origin string, found *auth.Credentials) *Credentials {
	universe, _ := found.UniverseDomain(ctx) // if the metadata server does not answer, no token will come either
	tokens := tokenFunc(func(ctx context.Context) (*auth.Token, error) {
		token, err := found.Token(ctx)
		if err != nil {
			why := cmp.Or(fault.Network(err), "they were refused, or the token service is out of reach")
			return nil, fault.New("cannot get an access token from %s: %s", origin, why).Hint("log in again or renew the credentials")
		}
		return token, nil
	})
	quota := gjson.GetBytes(found.JSON(), "quota_project_id").Str
	return &Credentials{Origin: origin, Universe: universe, FileQuotaProject: quota, tokens: tokens}
}

type tokenFunc func(context.Context) (*auth.Token, error)

func (f tokenFunc) Token(ctx context.Context) (*auth.Token, error) { return f(ctx) }
