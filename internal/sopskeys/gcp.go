package sopskeys

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"net"
	"os"
	"strings"
	"syscall"
	"time"

	cloudkms "cloud.google.com/go/kms/apiv1"
	"cloud.google.com/go/kms/apiv1/kmspb"
	"github.com/getsops/sops/v3/gcpkms"
	"github.com/googleapis/gax-go/v2"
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
	if err := creds.CheckLogin(ctx); err != nil {
		return nil, r.unlikeSops(fault.Of(err), creds)
	}
	// By default the client would retry an untrusted certificate until the timeout.
	retry := gax.WithRetry(func() gax.Retryer {
		return gax.OnErrorFunc(gax.Backoff{Initial: 100 * time.Millisecond}, func(err error) bool {
			return status.Code(err) == codes.Unavailable && whyUnreachable(err) == ""
		})
	})
	reply, err := client.Decrypt(ctx, &kmspb.DecryptRequest{Name: key.ResourceID, Ciphertext: blob}, retry)
	if err != nil {
		return nil, r.explainGCP(err, creds)
	}
	return reply.GetPlaintext(), nil
}

func (r *Ring) explainGCP(err error, creds *gcpauth.Credentials) error {
	if ours, ok := errors.AsType[*fault.Error](err); ok {
		return ours
	}
	if why := whyUnreachable(err); why != "" {
		return fault.New("tried %s: %s", creds.Origin, why).Hint(reachHint + "; for a private certificate authority, set SSL_CERT_FILE")
	}
	answer := fault.New("tried %s: Cloud KMS answered %s", creds.Origin, status.Code(err))
	switch status.Code(err) {
	case codes.PermissionDenied:
		return r.unlikeSops(answer.Hint("enable the Cloud KMS API, and give this identity cloudkms.cryptoKeyVersions.useToDecrypt on the key"), creds)
	case codes.Unauthenticated:
		return r.unlikeSops(answer.Hint("the token has expired or is not valid, so log in again"), creds)
	case codes.NotFound, codes.FailedPrecondition, codes.InvalidArgument:
		return answer.Hint("check that the key exists, and that the version which encrypted the file is enabled")
	}
	return answer.Hint("run again later")
}

// whyUnreachable is fault.Network for gRPC too, which keeps only the text of a connection's error.
func whyUnreachable(err error) string {
	answer := status.Convert(err)
	failed := func(text string) bool {
		return answer.Code() == codes.Unavailable && strings.Contains(answer.Message(), text)
	}
	switch {
	case answer.Code() == codes.DeadlineExceeded:
		return fault.Network(context.DeadlineExceeded)
	case failed("x509: "):
		return fault.Network(&tls.CertificateVerificationError{})
	case failed("connection refused"):
		return fault.Network(syscall.ECONNREFUSED)
	case failed("name resolver"), failed("produced zero addresses"), failed("no such host"):
		return fault.Network(&net.DNSError{})
	case failed("connection error"):
		return fault.Network(&net.OpError{})
	}
	return fault.Network(err)
}

// unlikeSops adds to a refusal where sops would have acted as another identity. We follow the provider.
func (r *Ring) unlikeSops(refusal *fault.Error, creds *gcpauth.Credentials) error {
	next := refusal.Next
	switch {
	case strings.HasPrefix(creds.Origin, "GOOGLE_OAUTH_ACCESS_TOKEN") && os.Getenv("GOOGLE_CREDENTIALS") != "":
		next += "; sops would use GOOGLE_CREDENTIALS instead, so unset the token to act as sops does"
	case strings.Contains(creds.Origin, "_KEYFILE_JSON"):
		next += "; sops does not read that variable, so unset it to act as sops does"
	}
	if r.ImpersonateServiceAccount == "" && gcpauth.Account("") != "" {
		next += "; sops ignores GOOGLE_IMPERSONATE_SERVICE_ACCOUNT, so unset it to act as sops does"
	}
	return refusal.Hint("%s", next)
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
