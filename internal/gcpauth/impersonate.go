package gcpauth

import (
	"cmp"
	"context"
	"time"

	"cloud.google.com/go/auth"
	"google.golang.org/api/iamcredentials/v1"

	"tfsecrets/internal/fault"
)

// impersonating calls the API directly, because the impersonate package
// cannot be pointed at a private endpoint.
func (c *Credentials) impersonating(ctx context.Context, account string) (*Credentials, error) {
	opts := append(c.ClientOptions(cmp.Or(c.QuotaProject(""), c.FileQuotaProject)), Endpoint("GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT")...)
	service, err := iamcredentials.NewService(ctx, opts...)
	if err != nil {
		return nil, err
	}
	mint := tokenFunc(func(ctx context.Context) (*auth.Token, error) {
		reply, err := service.Projects.ServiceAccounts.
			GenerateAccessToken("projects/-/serviceAccounts/"+account, &iamcredentials.GenerateAccessTokenRequest{Scope: []string{scope}}).
			Context(ctx).Do()
		if err != nil {
			return nil, fault.New("cannot impersonate %s with %s: %s", fault.Name(account), c.Origin, cmp.Or(fault.Network(err), "the request was refused")).
				Hint("the caller needs iam.serviceAccounts.getAccessToken (roles/iam.serviceAccountTokenCreator) on that account")
		}
		expiry, _ := time.Parse(time.RFC3339, reply.ExpireTime) // zero means that it is never renewed
		return &auth.Token{Value: reply.AccessToken, Expiry: expiry}, nil
	})
	origin := c.Origin + " as " + fault.Name(account)
	return &Credentials{Origin: origin, Universe: c.Universe, tokens: auth.NewCachedTokenProvider(mint, nil)}, nil
}
