package gcpseed

import (
	"context"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"

	"tfsecrets/internal/fault"
)

// ownerKey is stored data. It is an annotation of its own because release 0.1.0
// drops the fields that it does not know whenever it rewrites the other one.
const ownerKey = "tfsecrets-owner"

// Owner returns the text that RecordOwner stored on a secret, or "".
func Owner(secret *pb.Secret) string { return secret.GetAnnotations()[ownerKey] }

// RecordOwner stores owner on each secret that has none, or with replace on all
// of them. It returns the owner that each had before. Of two callers that race
// for a secret, only one is told that it had none.
func (c *Client) RecordOwner(ctx context.Context, ids []string, owner string, replace bool) (map[string]string, error) {
	return each(c, ids, func(api secretAPI) (string, error) {
		for seen := (&view{api: api}); ; {
			if err := seen.readSecret(ctx); err != nil {
				return "", err
			}
			if seen.meta == nil { // it was created a moment ago
				if err := seen.pauseAfterConflict(ctx, fault.New("it is not found").Hint("check that it exists")); err != nil {
					return "", err
				}
				continue
			}
			before := Owner(seen.meta)
			if before == owner || before != "" && !replace {
				return before, nil
			}
			if applied, err := seen.annotate(ctx, ownerKey, func() string { return owner }); applied || err != nil {
				return before, err
			}
		}
	})
}
