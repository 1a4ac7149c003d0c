package gcpseed_test

import (
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tfsecrets/gcpseed"
	"tfsecrets/tests/localgcp"
)

const pushed = "\x00pushed\xff\n"

func push(t *testing.T, client *gcpseed.Client, opts gcpseed.PushOptions) (gcpseed.Outcome, error) {
	t.Helper()
	done, err := client.Push(t.Context(), map[string][]byte{id: []byte(pushed)}, opts)
	return done[id], err
}

func TestPush(t *testing.T) {
	seeded := func(w wire) func(*testing.T, *localgcp.Cloud) {
		return func(t *testing.T, cloud *localgcp.Cloud) {
			_, err := seed(t.Context(), connect(t, cloud, localgcp.Editor, w))
			require.NoError(t, err)
		}
	}
	holding := func(value string) func(*testing.T, *localgcp.Cloud) {
		return func(_ *testing.T, cloud *localgcp.Cloud) { cloud.Add(id, value) }
	}
	nothing := func(*testing.T, *localgcp.Cloud) {}
	for name, c := range map[string]struct {
		before func(*testing.T, *localgcp.Cloud)
		token  string
		opts   gcpseed.PushOptions
		want   gcpseed.Outcome
	}{
		"missing":                     {nothing, localgcp.Editor, gcpseed.PushOptions{}, gcpseed.Added},
		"missing, dry run":            {nothing, localgcp.Viewer, gcpseed.PushOptions{DryRun: true}, gcpseed.WouldAdd},
		"placeholder, may not update": {seeded(nil), localgcp.Adder, gcpseed.PushOptions{}, gcpseed.Added},
		"placeholder":                 {seeded(nil), localgcp.Editor, gcpseed.PushOptions{}, gcpseed.Added},
		"unknown, readable":           {seeded(replyLost()), localgcp.Owner, gcpseed.PushOptions{}, gcpseed.Added},
		"unknown, blind":              {seeded(replyLost()), localgcp.Editor, gcpseed.PushOptions{}, gcpseed.Kept},
		"equal":                       {holding(pushed), localgcp.Owner, gcpseed.PushOptions{Overwrite: true}, gcpseed.Unchanged},
		"equal, blind":                {holding(pushed), localgcp.Editor, gcpseed.PushOptions{}, gcpseed.Kept},
		"other":                       {holding("real"), localgcp.Owner, gcpseed.PushOptions{}, gcpseed.Kept},
		"other, overwrite":            {holding("real"), localgcp.Editor, gcpseed.PushOptions{Overwrite: true}, gcpseed.Added},
		"destroyed placeholder": {func(t *testing.T, cloud *localgcp.Cloud) {
			seeded(nil)(t, cloud)
			cloud.SetState(id, 1, pb.SecretVersion_DESTROYED)
		}, localgcp.Owner, gcpseed.PushOptions{}, gcpseed.Added},
		"disabled": {func(_ *testing.T, cloud *localgcp.Cloud) {
			cloud.Add(id, "real")
			cloud.SetState(id, 1, pb.SecretVersion_DISABLED)
		}, localgcp.Owner, gcpseed.PushOptions{}, gcpseed.Kept},
	} {
		inBubble(t, name, func(t *testing.T, cloud *localgcp.Cloud) {
			c.before(t, cloud)
			want := cloud.Versions(id)
			outcome, err := push(t, connect(t, cloud, c.token, nil), c.opts)
			require.NoError(t, err)
			assert.Equal(t, c.want, outcome)
			if c.want == gcpseed.Added {
				want = append(want, localgcp.Version{Payload: pushed, Enabled: true, Checksummed: true})
				assert.Equal(t, gcpseed.Set, state(t, cloud))
			}
			assert.Equal(t, want, cloud.Versions(id))
		})
	}
}

func TestPushInTrouble(t *testing.T) {
	inBubble(t, "a person's value goes back on top", func(t *testing.T, cloud *localgcp.Cloud) {
		outcome, err := push(t, connect(t, cloud, localgcp.Owner, personFirst(cloud)), gcpseed.PushOptions{})
		require.NoError(t, err)
		assert.Equal(t, gcpseed.Kept, outcome)
		assert.Equal(t, "real", cloud.Served(id))
	})
	inBubble(t, "or is reported", func(t *testing.T, cloud *localgcp.Cloud) {
		_, err := push(t, connect(t, cloud, localgcp.Editor, personFirst(cloud)), gcpseed.PushOptions{})
		require.ErrorContains(t, err, "someone added version 1 just before")
	})
	inBubble(t, "without a claim, a seeder's placeholder may be covered", func(t *testing.T, cloud *localgcp.Cloud) {
		outcome, err := push(t, connect(t, cloud, localgcp.Adder, onFirstAdd(func(deliver func() *http.Response) (*http.Response, error) {
			_, err := seed(t.Context(), connect(t, cloud, localgcp.Editor, nil))
			return deliver(), err
		})), gcpseed.PushOptions{})
		require.NoError(t, err)
		assert.Equal(t, gcpseed.Added, outcome)
		assert.Equal(t, pushed, cloud.Served(id))
	})
	inBubble(t, "a lost reply is settled by looking", func(t *testing.T, cloud *localgcp.Cloud) {
		outcome, err := push(t, connect(t, cloud, localgcp.Owner, replyLost()), gcpseed.PushOptions{})
		require.NoError(t, err)
		assert.Equal(t, gcpseed.Added, outcome)
		assert.Len(t, cloud.Versions(id), 1)
	})
	inBubble(t, "or is reported", func(t *testing.T, cloud *localgcp.Cloud) {
		_, err := push(t, connect(t, cloud, localgcp.Editor, replyLost()), gcpseed.PushOptions{Overwrite: true})
		require.ErrorContains(t, err, "it is not known whether the new version 1 is the value that was sent")
		assert.Len(t, cloud.Versions(id), 1)
	})
	inBubble(t, "one bad value stops all", func(t *testing.T, cloud *localgcp.Cloud) {
		values := map[string][]byte{"fine": []byte("x"), "empty": nil, "blank": []byte(" \r\n"), "large": []byte(strings.Repeat("x", gcpseed.MaxPayload+1))}
		_, err := connect(t, cloud, localgcp.Owner, nil).Push(t.Context(), values, gcpseed.PushOptions{})
		require.ErrorContains(t, err, "secret empty: the value is empty")
		require.ErrorContains(t, err, "secret blank: the value is only white space")
		require.ErrorContains(t, err, "secret large: the value is over")
		assert.Empty(t, cloud.Calls())
	})
}

func TestAKilledPushIsReportedAndThenMended(t *testing.T) {
	inBubble(t, "", func(t *testing.T, cloud *localgcp.Cloud) {
		ctx, kill := context.WithCancel(t.Context())
		defer kill()
		_, err := connect(t, cloud, localgcp.Owner, onFirstAdd(func(deliver func() *http.Response) (*http.Response, error) {
			cloud.Add(id, "real")
			defer deliver().Body.Close()
			kill()
			return nil, io.EOF
		})).Push(ctx, map[string][]byte{id: []byte(pushed)}, gcpseed.PushOptions{})
		require.Error(t, err)
		assert.JSONEq(t, `{"v":1,"secret_created":"2000-01-01T00:00:00Z","claim":{"owner":"OWNER","until":946684820},"pending":{"next":1}}`,
			regexp.MustCompile(`[A-Z2-7]{12}`).ReplaceAllString(cloud.Secret(id).GetAnnotations()["tfsecrets"], "OWNER"))

		assert.Equal(t, gcpseed.Unknown, state(t, cloud))
		_, err = seed(t.Context(), connect(t, cloud, localgcp.Owner, nil))
		require.ErrorContains(t, err, "a push was interrupted")
		_, err = push(t, connect(t, cloud, localgcp.Editor, nil), gcpseed.PushOptions{})
		require.ErrorContains(t, err, "a push was interrupted")
		_, err = push(t, connect(t, cloud, localgcp.Editor, nil), gcpseed.PushOptions{DryRun: true})
		require.ErrorContains(t, err, "a push was interrupted")

		// An overwrite that adds nothing leaves the doubt on record.
		_, err = push(t, connect(t, cloud, localgcp.Editor, onFirstAdd(func(func() *http.Response) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusForbidden, Body: http.NoBody}, nil
		})), gcpseed.PushOptions{Overwrite: true})
		require.Error(t, err)
		assert.Equal(t, gcpseed.Unknown, state(t, cloud))

		outcome, err := push(t, connect(t, cloud, localgcp.Owner, nil), gcpseed.PushOptions{})
		require.NoError(t, err)
		assert.Equal(t, gcpseed.Kept, outcome)
		assert.Equal(t, "real", cloud.Served(id))
		assert.Equal(t, gcpseed.Set, state(t, cloud))
	})
}

func TestSyncDoesNotReviveADisabledValue(t *testing.T) {
	inBubble(t, "", func(t *testing.T, cloud *localgcp.Cloud) {
		sync := func(value, marker string) gcpseed.Outcome {
			values := map[string]gcpseed.Value{id: {Data: []byte(value), Marker: marker}}
			done, err := connect(t, cloud, localgcp.Owner, nil).PushValues(t.Context(), values, gcpseed.PushOptions{Sync: true})
			require.NoError(t, err)
			return done[id]
		}
		require.Equal(t, gcpseed.Added, sync("leaked", "m1"))
		const born = `"2000-01-01T00:00:00Z"`
		assert.JSONEq(t, `{"v":1,"secret_created":`+born+`,"pushed":{"version":1,"created":`+born+`,"marker":"m1"}}`,
			cloud.Secret(id).GetAnnotations()["tfsecrets"])
		cloud.SetState(id, 1, pb.SecretVersion_DISABLED)
		assert.Equal(t, gcpseed.Kept, sync("leaked", "m1"))
		assert.Equal(t, gcpseed.Added, sync("rotated", "m2"))
	})
}
