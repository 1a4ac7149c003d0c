//go:build live

package gcpseed_test

import (
	"context"
	"crypto/rand"
	"os"
	"testing"
	"time"

	secretmanager "cloud.google.com/go/secretmanager/apiv1"
	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"tfsecrets/gcpseed"
	"tfsecrets/internal/gcpauth"
)

// TestLive creates one secret in a real project, and deletes it again.
func TestLive(t *testing.T) {
	project := os.Getenv("TFSECRETS_LIVE_PROJECT")
	require.NotEmpty(t, project, "set TFSECRETS_LIVE_PROJECT")
	creds, err := gcpauth.Load(context.Background(), "")
	require.NoError(t, err)
	opts := append(creds.ClientOptions(creds.QuotaProject(project)), gcpauth.Endpoint("GOOGLE_SECRET_MANAGER_CUSTOM_ENDPOINT")...)
	client, err := gcpseed.New(t.Context(), project, opts...)
	require.NoError(t, err)
	api, err := secretmanager.NewRESTClient(t.Context(), opts...)
	require.NoError(t, err)
	name := "tfsecrets-test-" + rand.Text()
	defer func() {
		assert.NoError(t, api.DeleteSecret(t.Context(), &pb.DeleteSecretRequest{Name: "projects/" + project + "/secrets/" + name}))
	}()
	becomes := func(want gcpseed.Status) {
		assert.EventuallyWithT(t, func(c *assert.CollectT) {
			statuses, err := client.Status(t.Context(), []string{name})
			require.NoError(c, err)
			assert.Equal(c, want, statuses[name])
		}, 5*time.Minute, time.Second)
	}

	var seeders errgroup.Group
	for range 3 {
		seeders.Go(func() error {
			_, err := client.Seed(t.Context(), map[string]*pb.Secret{name: nil}, gcpseed.SeedOptions{})
			return err
		})
	}
	require.NoError(t, seeders.Wait())
	becomes(gcpseed.Status{State: gcpseed.Placeholder, Version: 1})

	for _, want := range []gcpseed.Outcome{gcpseed.Added, gcpseed.Unchanged} {
		done, err := client.Push(t.Context(), map[string][]byte{name: []byte("made up")}, gcpseed.PushOptions{})
		require.NoError(t, err)
		assert.Equal(t, want, done[name])
	}
	becomes(gcpseed.Status{State: gcpseed.Set, Version: 2})
}
