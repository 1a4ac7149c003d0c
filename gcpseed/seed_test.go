package gcpseed_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tfsecrets/gcpseed"
	"tfsecrets/internal/fault"
	"tfsecrets/tests/localgcp"
)

func inBubble(t *testing.T, name string, test func(*testing.T, *localgcp.Cloud)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, localgcp.New()) }) })
}

// personFirst adds a real value in the moment before our first add.
func personFirst(cloud *localgcp.Cloud) wire {
	return onFirstAdd(func(deliver func() *http.Response) (*http.Response, error) {
		cloud.Add(id, "real")
		return deliver(), nil
	})
}

func replyLost() wire {
	return onFirstAdd(func(deliver func() *http.Response) (*http.Response, error) {
		defer deliver().Body.Close()
		return nil, io.ErrUnexpectedEOF
	})
}

func TestSeedInARace(t *testing.T) {
	inBubble(t, "puts the real value back on top", func(t *testing.T, cloud *localgcp.Cloud) {
		outcome, err := seed(t.Context(), connect(t, cloud, localgcp.Owner, personFirst(cloud)))
		require.NoError(t, err)
		assert.Equal(t, gcpseed.Kept, outcome)
		assert.Equal(t, "real", cloud.Served(id))
		assert.Equal(t, gcpseed.Set, state(t, cloud))
	})
	inBubble(t, "disables its own when it cannot read", func(t *testing.T, cloud *localgcp.Cloud) {
		_, err := seed(t.Context(), connect(t, cloud, localgcp.Editor, personFirst(cloud)))
		require.ErrorContains(t, err, "version 2, which has been disabled")
		assert.Contains(t, fault.Of(err).Next, "gcloud secrets versions add "+id)
		assert.Equal(t, gcpseed.Disabled, state(t, cloud))

		cloud.Add(id, "real again")
		outcome, err := seed(t.Context(), connect(t, cloud, localgcp.Editor, nil))
		require.NoError(t, err)
		assert.Equal(t, gcpseed.Kept, outcome)
		assert.Equal(t, gcpseed.Set, state(t, cloud))
	})
	inBubble(t, "does not revive a value that was disabled", func(t *testing.T, cloud *localgcp.Cloud) {
		_, err := seed(t.Context(), connect(t, cloud, localgcp.Owner, onFirstAdd(func(deliver func() *http.Response) (*http.Response, error) {
			cloud.Add(id, "revoked")
			cloud.SetState(id, 1, pb.SecretVersion_DISABLED)
			return deliver(), nil
		})))
		require.ErrorContains(t, err, "their value, in version 1, is disabled or destroyed")
		assert.NotContains(t, err.Error(), "intact")
		assert.Empty(t, cloud.Served(id))
	})
	inBubble(t, "sees through a list that lags", func(t *testing.T, cloud *localgcp.Cloud) {
		cloud.Create(id, nil)
		time.Sleep(time.Hour)
		cloud.Add(id, "real")
		cloud.Lag = func(*http.Request) time.Duration { return time.Minute }
		outcome, err := seed(t.Context(), connect(t, cloud, localgcp.Owner, nil))
		require.NoError(t, err)
		assert.Equal(t, gcpseed.Kept, outcome)
		assert.Len(t, cloud.Versions(id), 1)
	})
}

func TestSeedRespectsARollback(t *testing.T) {
	for _, middle := range []pb.SecretVersion_State{pb.SecretVersion_ENABLED, pb.SecretVersion_DISABLED} {
		inBubble(t, middle.String(), func(t *testing.T, cloud *localgcp.Cloud) {
			// A seeder put version 1 back as version 3, and was killed.
			cloud.Create(id, map[string]string{"tfsecrets": `{"v":1,"placeholder":{"version":2},"claim":{"owner":"A","until":946684800},"copied":[1]}`})
			for _, payload := range []string{"first", "placeholder", "first", "second", "first"} {
				cloud.Add(id, payload)
			}
			cloud.SetState(id, 4, middle)
			before := cloud.Versions(id)
			_, err := seed(t.Context(), connect(t, cloud, localgcp.Owner, nil))
			require.NoError(t, err)
			assert.Equal(t, before, cloud.Versions(id))
		})
	}
}

func TestSeedOnASlowAPI(t *testing.T) {
	inBubble(t, "", func(t *testing.T, cloud *localgcp.Cloud) {
		cloud.Create(id, nil)
		cloud.Latency = 5 * time.Second
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		outcome, err := seed(ctx, connect(t, cloud, localgcp.Owner, nil))
		require.NoError(t, err)
		assert.Equal(t, gcpseed.Seeded, outcome)
	})
}

func TestSeedAfterALostReply(t *testing.T) {
	for token, want := range map[string]gcpseed.State{localgcp.Owner: gcpseed.Placeholder, localgcp.Editor: gcpseed.Unknown} {
		inBubble(t, token, func(t *testing.T, cloud *localgcp.Cloud) {
			outcome, err := seed(t.Context(), connect(t, cloud, token, replyLost()))
			require.NoError(t, err)
			assert.Equal(t, gcpseed.Seeded, outcome)
			assert.Len(t, cloud.Versions(id), 1)
			assert.Equal(t, want, state(t, cloud))

			time.Sleep(2 * time.Minute)
			cloud.Add(id, "real")
			assert.Equal(t, gcpseed.Set, state(t, cloud))
		})
	}
}

func TestSeedRecordsItsAddAfterCtrlC(t *testing.T) {
	inBubble(t, "", func(t *testing.T, cloud *localgcp.Cloud) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		_, err := seed(ctx, connect(t, cloud, localgcp.Editor, onFirstAdd(func(deliver func() *http.Response) (*http.Response, error) {
			interrupt()
			time.Sleep(time.Second)
			return deliver(), nil
		})))
		require.NoError(t, err)
		assert.Equal(t, gcpseed.Placeholder, state(t, cloud))
	})
}

func TestOnlyNotFoundMeansAbsent(t *testing.T) {
	for _, code := range []int{400, 401, 403, 404, 429, 500, 502, 503} {
		inBubble(t, fmt.Sprint(code), func(t *testing.T, cloud *localgcp.Cloud) {
			// The 404 is a proxy's, without the API's status.
			_, err := seed(t.Context(), connect(t, cloud, localgcp.Owner, func(r *http.Request, deliver func() *http.Response) (*http.Response, error) {
				if r.Method == http.MethodGet {
					return refusal(code, ""), nil
				}
				return deliver(), nil
			}))
			require.Error(t, err)
			assert.NotContains(t, err.Error(), "the server's own words")
			assert.Nil(t, cloud.Secret(id))
		})
	}
}

func TestSeedReportsEveryFailureAndGoesOn(t *testing.T) {
	inBubble(t, "", func(t *testing.T, cloud *localgcp.Cloud) {
		for name, to := range map[string]pb.SecretVersion_State{"off": pb.SecretVersion_DISABLED, "gone": pb.SecretVersion_DESTROYED} {
			cloud.Add(name, "older")
			cloud.Add(name, "newer")
			cloud.SetState(name, 2, to)
		}
		cloud.Create("shared", map[string]string{"owner": "someone"})
		done, err := connect(t, cloud, localgcp.Editor, nil).Seed(t.Context(), map[string]*pb.Secret{"off": nil, "gone": nil, "shared": nil}, gcpseed.SeedOptions{})
		assert.Equal(t, map[string]gcpseed.Outcome{"shared": gcpseed.Seeded}, done)
		assert.Equal(t, "someone", cloud.Secret("shared").GetAnnotations()["owner"])
		assert.True(t, cloud.Versions("shared")[0].Checksummed)
		failures := fault.All(err)
		require.Len(t, failures, 2)
		assert.Contains(t, failures[0].Cause, "secret gone: its latest version, 2, is destroyed")
		assert.Contains(t, failures[1].Next, "gcloud secrets versions enable 2 --secret off")
		assert.Len(t, cloud.Versions("off"), 2)
	})
}

func TestSeedGivesBackItsClaimWhenRefused(t *testing.T) {
	inBubble(t, "", func(t *testing.T, cloud *localgcp.Cloud) {
		_, err := seed(t.Context(), connect(t, cloud, localgcp.Owner, onFirstAdd(func(func() *http.Response) (*http.Response, error) {
			return refusal(http.StatusForbidden, "PERMISSION_DENIED"), nil
		})))
		require.ErrorContains(t, err, "permission secretmanager.versions.add is missing")
		cloud.Add(id, "real")
		assert.Equal(t, gcpseed.Set, state(t, cloud))
	})
}

func TestSeedWithTheAPIOff(t *testing.T) {
	inBubble(t, "gives up with the command", func(t *testing.T, cloud *localgcp.Cloud) {
		cloud.DisableAPI()
		_, err := seed(t.Context(), connect(t, cloud, localgcp.Owner, nil))
		assert.Contains(t, fault.Of(err).Next, "gcloud services enable secretmanager.googleapis.com")
	})
	inBubble(t, "waits while it is being enabled", func(t *testing.T, cloud *localgcp.Cloud) {
		off, ready := localgcp.New(), time.Now().Add(30*time.Second)
		off.DisableAPI()
		outcome, err := seed(t.Context(), connect(t, cloud, localgcp.Owner, func(r *http.Request, deliver func() *http.Response) (*http.Response, error) {
			if time.Now().Before(ready) {
				return transport{cloud: off, token: localgcp.Owner}.RoundTrip(r)
			}
			return deliver(), nil
		}))
		require.NoError(t, err)
		assert.Equal(t, gcpseed.Seeded, outcome)
	})
}

func TestAThousandSecretsWithinTheQuotas(t *testing.T) {
	for _, latency := range []time.Duration{time.Millisecond, 50 * time.Millisecond} {
		inBubble(t, latency.String(), func(t *testing.T, cloud *localgcp.Cloud) {
			cloud.Quotas, cloud.Latency = true, latency
			secrets := map[string]*pb.Secret{}
			for i := range 1000 {
				secrets[fmt.Sprint("s", i)] = nil
			}
			ctx, cancel := context.WithTimeout(t.Context(), 15*time.Minute) // the command's default
			defer cancel()
			start, client := time.Now(), connect(t, cloud, localgcp.Editor, nil)
			done, err := client.Seed(ctx, secrets, gcpseed.SeedOptions{})
			require.NoError(t, err)
			t.Logf("%s of simulated time, %d requests", time.Since(start).Round(time.Second), len(cloud.Calls()))
			statuses, err := client.Status(ctx, nil)
			require.NoError(t, err)
			require.Len(t, statuses, 1000)
			payloads := map[string]bool{}
			for name, status := range statuses {
				require.Equal(t, gcpseed.Seeded, done[name])
				require.Equal(t, gcpseed.Status{State: gcpseed.Placeholder, Version: 1}, status)
				payloads[cloud.Served(name)] = true
			}
			assert.Len(t, payloads, 1000)
		})
	}
}

func TestDamagedPayloadIsNotCopied(t *testing.T) {
	inBubble(t, "", func(t *testing.T, cloud *localgcp.Cloud) {
		race := personFirst(cloud)
		_, err := seed(t.Context(), connect(t, cloud, localgcp.Owner, func(r *http.Request, deliver func() *http.Response) (*http.Response, error) {
			if strings.HasSuffix(r.URL.Path, "/1:access") {
				return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(`{"payload":{"data":"AAAA","dataCrc32c":"1"}}`))}, nil
			}
			return race(r, deliver)
		}))
		require.ErrorContains(t, err, "checksum")
		assert.Len(t, cloud.Versions(id), 2)
	})
}

func TestADryRunFailsWhereTheRealOneWould(t *testing.T) {
	inBubble(t, "", func(t *testing.T, cloud *localgcp.Cloud) {
		cloud.Create(id, map[string]string{"tfsecrets": `{"v":99}`})
		for _, dryRun := range []bool{true, false} {
			_, err := connect(t, cloud, localgcp.Owner, nil).Seed(t.Context(), map[string]*pb.Secret{id: nil}, gcpseed.SeedOptions{DryRun: dryRun})
			require.ErrorContains(t, err, "a format that this release does not know")
		}
	})
}

func TestErrorsKeepTheirKinds(t *testing.T) {
	calls := map[string]func(context.Context, *gcpseed.Client) error{
		"seed": func(ctx context.Context, c *gcpseed.Client) error {
			_, err := seed(ctx, c)
			return err
		},
		"status": func(ctx context.Context, c *gcpseed.Client) error {
			_, err := c.Status(ctx, []string{"a", "b"})
			return err
		},
		"push": func(ctx context.Context, c *gcpseed.Client) error {
			_, err := c.Push(ctx, map[string][]byte{id: []byte("x")}, gcpseed.PushOptions{})
			return err
		},
	}
	for name, call := range calls {
		inBubble(t, name, func(t *testing.T, cloud *localgcp.Cloud) {
			cloud.DisableAPI()
			client := connect(t, cloud, localgcp.Owner, nil)
			require.ErrorIs(t, call(t.Context(), client), gcpseed.ErrAPIDisabled)

			timed, stop := context.WithTimeout(t.Context(), time.Second)
			defer stop()
			require.ErrorIs(t, call(timed, client), context.DeadlineExceeded)
			cancelled, cancel := context.WithCancel(t.Context())
			time.AfterFunc(time.Second, cancel)
			require.ErrorIs(t, call(cancelled, client), context.Canceled)
		})
	}
}
