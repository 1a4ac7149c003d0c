package sopskeys

import (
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
	// The credentials and clients serve later files too, so they outlive this attempt.
	lasting := context.WithoutCancel(ctx)
	creds, err := once(ctx, r, "gcp", func() (*gcpauth.Credentials, error) { return gcpauth.Load(lasting, r.ImpersonateServiceAccount) })
	if err != nil {
		return nil, err
	}
	project := segments[1]
	client, err := once(ctx, r, "gcp\x00"+project, func() (*cloudkms.KeyManagementClient, error) {
		return connectGCP(lasting, creds.ClientOptions(project))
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

func connectGCP(ctx context.Context, opts []option.ClientOption) (*cloudkms.KeyManagementClient, error) {
	if endpoint := os.Getenv(gcpkms.SopsGCPKMSEndpointEnv); endpoint != "" {
		opts = append(opts, option.WithEndpoint(endpoint))
	} else if domain := os.Getenv(gcpkms.SopsGCPKMSUniverseDomainEnv); domain != "" {
		opts = append(opts, option.WithUniverseDomain(domain))
	}
	if strings.EqualFold(os.Getenv(gcpkms.SopsGCPKMSClientTypeEnv), "rest") {
		return cloudkms.NewKeyManagementRESTClient(ctx, opts...)
	}
	return cloudkms.NewKeyManagementClient(ctx, opts...)
}
