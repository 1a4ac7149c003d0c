package gcpseed_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tfsecrets/gcpseed"
	"tfsecrets/tests/localgcp"
)

// The times here are the bubble's, so they do not depend on the machine.

// hang answers only when the test is over, whatever becomes of the request's context.
func hang(t *testing.T) wire {
	return func(*http.Request, func() *http.Response) (*http.Response, error) {
		<-t.Context().Done()
		return nil, io.EOF
	}
}

func TestAHungListIsTriedAgain(t *testing.T) {
	inBubble(t, "", func(t *testing.T, cloud *localgcp.Cloud) {
		start := time.Now()
		outcome, err := push(t, connect(t, cloud, localgcp.Owner, func(r *http.Request, deliver func() *http.Response) (*http.Response, error) {
			if strings.HasSuffix(r.URL.Path, "/versions") && time.Since(start) == 0 {
				return hang(t)(r, deliver)
			}
			return deliver(), nil
		}), gcpseed.PushOptions{})
		require.NoError(t, err)
		assert.Equal(t, gcpseed.Added, outcome)
		assert.Less(t, time.Since(start), 15*time.Second)
	})
}

func TestAnOutageEndsTheWholeRun(t *testing.T) {
	refuse := func(*testing.T) wire {
		return func(*http.Request, func() *http.Response) (*http.Response, error) {
			return refusal(http.StatusServiceUnavailable, "UNAVAILABLE"), nil
		}
	}
	for name, outage := range map[string]func(*testing.T) wire{"503": refuse, "no answer": hang} {
		inBubble(t, name, func(t *testing.T, cloud *localgcp.Cloud) {
			secrets := map[string]*pb.Secret{}
			for i := range 200 {
				secrets[fmt.Sprint("s", i)] = nil
			}
			start := time.Now()
			_, err := connect(t, cloud, localgcp.Owner, outage(t)).Seed(t.Context(), secrets, gcpseed.SeedOptions{})
			require.ErrorIs(t, err, gcpseed.ErrUnavailable)
			assert.InDelta(t, 30, time.Since(start).Seconds(), 2)
		})
	}
}

func TestOnlyOneOfTwoOwnersIsRecorded(t *testing.T) {
	inBubble(t, "", func(t *testing.T, cloud *localgcp.Cloud) {
		cloud.Create(id, map[string]string{"note": "kept"})
		cloud.Latency = time.Millisecond
		told := make(chan string)
		for _, owner := range []string{"a", "b"} {
			go func() {
				before, err := connect(t, cloud, localgcp.Editor, nil).RecordOwner(t.Context(), []string{id}, owner, false)
				assert.NoError(t, err)
				told <- before[id]
			}()
		}
		answers := []string{<-told, <-told}
		assert.ElementsMatch(t, []string{"", gcpseed.Owner(cloud.Secret(id))}, answers)
		assert.Equal(t, "kept", cloud.Secret(id).GetAnnotations()["note"])
	})
}
