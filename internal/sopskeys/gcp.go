package sopskeys

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"os"
	"strings"

	cloudkms "cloud.google.com/go/kms/apiv1"
	"cloud.google.com/go/kms/apiv1/kmspb"
	"github.com/getsops/sops/v3/gcpkms"
	"google.golang.org/api/option"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/gcpauth"
)

func (r *Ring) gcp(ctx context.Context, key *gcpkms.MasterKey) ([]byte, error) {
	blob, err := base64.StdEncoding.DecodeString(key.EncryptedKey)
	segments := strings.Split(key.ResourceID, "/")
	if err != nil || len(segments) != 8 {
		return nil, errDamaged
	}
	creds, err := once(ctx, r, "gcp", func() (*gcpauth.Credentials, error) { return gcpauth.Load(ctx, r.ImpersonateServiceAccount) })
	if err != nil {
		return nil, err
	}
	project := segments[1]
	client, err := once(ctx, r, "gcp\x00"+project, func() (*cloudkms.KeyManagementClient, error) {
		// The client serves later files too, so it outlives this attempt.
		return connectGCP(context.WithoutCancel(ctx), *creds, project)
	})
	if err != nil {
		return nil, err
	}
	reply, err := client.Decrypt(ctx, &kmspb.DecryptRequest{Name: key.ResourceID, Ciphertext: blob})
	if err == nil {
		return reply.GetPlaintext(), nil
	}
	const next = "this identity needs cloudkms.cryptoKeyVersions.useToDecrypt on the key, and a current login"
	if ours, ok := errors.AsType[*fault.Error](err); ok {
		return nil, ours
	}
	if code := status.Code(err); code != codes.Unknown && fault.Network(err) == "" {
		return nil, fault.New("tried %s: Cloud KMS answered %s", creds.Origin, code).Hint(next)
	}
	return nil, plainly(err, creds.Origin, next)
}

func connectGCP(ctx context.Context, creds gcpauth.Credentials, project string) (*cloudkms.KeyManagementClient, error) {
	creds.Universe = cmp.Or(os.Getenv(gcpkms.SopsGCPKMSUniverseDomainEnv), creds.Universe)
	// Like sops, and unlike the provider, this bills the credentials file's quota project.
	opts := creds.ClientOptions(cmp.Or(creds.QuotaProject(project), creds.FileQuotaProject))
	if endpoint := os.Getenv(gcpkms.SopsGCPKMSEndpointEnv); endpoint != "" {
		opts = append(opts, option.WithEndpoint(endpoint))
	}
	if strings.EqualFold(os.Getenv(gcpkms.SopsGCPKMSClientTypeEnv), "rest") {
		return cloudkms.NewKeyManagementRESTClient(ctx, opts...)
	}
	return cloudkms.NewKeyManagementClient(ctx, opts...)
}
