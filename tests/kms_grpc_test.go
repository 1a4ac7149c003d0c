package tests

import (
	"bytes"
	"context"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"

	"cloud.google.com/go/kms/apiv1/kmspb"
	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"tfsecrets/tests/lab"
	"tfsecrets/tests/localgcp"
)

// grpcKMS opens what the local Google Cloud's REST endpoint has encrypted.
type grpcKMS struct {
	kmspb.UnimplementedKeyManagementServiceServer
}

func (grpcKMS) Decrypt(ctx context.Context, r *kmspb.DecryptRequest) (*kmspb.DecryptResponse, error) {
	switch metadata.ValueFromIncomingContext(ctx, "authorization")[0] {
	case "Bearer " + localgcp.Owner:
		return &kmspb.DecryptResponse{Plaintext: bytes.TrimPrefix(r.GetCiphertext(), []byte("sops"))}, nil
	case "Bearer expired":
		return nil, status.Error(codes.Unauthenticated, "made-up")
	}
	return nil, status.Error(codes.PermissionDenied, "made-up")
}

func TestCloudKMSOverGRPC(t *testing.T) {
	t.Parallel()
	url := serve(t, localgcp.New())
	u := newUser(t, localgcp.Env(url)...)
	u.sopsEncrypt("--gcp-kms", localgcp.Key)

	service := grpc.NewServer()
	kmspb.RegisterKeyManagementServiceServer(service, grpcKMS{})
	server := httptest.NewUnstartedServer(service)
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	u = u.with("SOPS_GCP_KMS_CLIENT_TYPE=", "SOPS_GCP_KMS_ENDPOINT="+server.Listener.Addr().String())
	u.cannotOpen("the server's certificate is not trusted")
	u.with("SOPS_GCP_KMS_ENDPOINT=" + lab.FreeAddress()).cannotOpen("the connection was refused")

	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	u = u.with("SSL_CERT_FILE=" + u.write("ca.pem", string(authority)))
	editor, nobody := u.with("GOOGLE_OAUTH_ACCESS_TOKEN="+localgcp.Editor), u.with("GOOGLE_OAUTH_ACCESS_TOKEN=")
	account := "GOOGLE_CREDENTIALS=" + serviceAccount(t, url, nil)
	u.opens()
	nobody.with(account).opens()
	editor.opens("--impersonate-service-account", localgcp.Admin)

	u.cannotOpen("cannot impersonate "+localgcp.Admin, "--impersonate-service-account", localgcp.Admin)
	nobody.with("GOOGLE_CREDENTIALS=" + serviceAccount(t, serve(t, http.NotFoundHandler()), nil)).cannotOpen("cannot get an access token")
	u.with("GOOGLE_OAUTH_ACCESS_TOKEN=expired").cannotOpen("the token has expired")
	assert.NotContains(t, u.printed.String(), "useToDecrypt")
	editor.cannotOpen("useToDecrypt")
	assert.NotContains(t, u.printed.String(), "as sops does")

	editor.with(account).cannotOpen("sops would use GOOGLE_CREDENTIALS instead")
	u.with("GOOGLE_IMPERSONATE_SERVICE_ACCOUNT=" + localgcp.Admin).cannotOpen("sops ignores GOOGLE_IMPERSONATE_SERVICE_ACCOUNT")
	assertHides(t, "the console", u.printed.String(), "made-up")
}
