package gcpseed

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	secretmanager "cloud.google.com/go/secretmanager/apiv1"
	"google.golang.org/api/option"

	"tfsecrets/internal/fault"
)

// Outcome is what Seed or Push did to one secret.
type Outcome string

// The outcomes, as the commands print them.
const (
	Seeded    Outcome = "seeded"
	Kept      Outcome = "kept"
	WouldSeed Outcome = "would-seed"
	Added     Outcome = "added"
	Unchanged Outcome = "unchanged"
	WouldAdd  Outcome = "would-add"
)

// Client works on the secrets of one project.
type Client struct {
	// EnableWait is how long to wait for an API that may have just been enabled.
	EnableWait time.Duration
	// Notify, if set, is told of waits and of doubts that are no failure. It is called concurrently.
	Notify func(message string)
	// QuotaProject, if set, is the project that the options given to New bill. Errors name it.
	QuotaProject string

	api      *secretmanager.Client
	project  string
	progress atomic.Int64 // when a secret was last finished, in Unix nanoseconds
	told     sync.Map
}

// New returns a REST client, so that it can share an endpoint with Terraform's provider.
func New(ctx context.Context, project string, opts ...option.ClientOption) (*Client, error) {
	if strings.Contains(project, "/locations/") {
		return nil, errRegional
	}
	if !regexp.MustCompile(`^[a-z0-9][a-z0-9.:-]{0,99}$`).MatchString(project) {
		return nil, fault.Usage("%s is not a project id or number", fault.Identifier(project)).Hint("use the id that `gcloud projects list` shows")
	}
	api, err := secretmanager.NewRESTClient(ctx, opts...)
	if err != nil {
		return nil, fault.New("cannot make a Secret Manager client").Hint("check the credentials and the endpoint")
	}
	// Retries and deadlines are ours alone.
	*api.CallOptions = secretmanager.CallOptions{}
	return &Client{EnableWait: 45 * time.Second, api: api, project: project}, nil
}

// Close releases the client.
func (c *Client) Close() error { return c.api.Close() }

var errRegional = fault.Usage("that is the name of a regional secret, and regional secrets are not supported").
	Hint("to keep a secret in one region, create an ordinary secret with replica, which Cloud Run can use too")

// idPattern is compiled on first use, since every plan pays for start-up.
var idPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_-]+$`) })

// CheckIDs refuses each id that Secret Manager would.
func CheckIDs(ids ...string) error {
	var problems []error
	for _, id := range ids {
		if strings.Contains(id, "/locations/") {
			problems = append(problems, errRegional)
		} else if len(id) > 255 || !idPattern().MatchString(id) {
			shown := fault.Identifier(id)
			if shown != fault.Hidden && shown != id {
				shown += "=..." // what follows is likely to be a value
			}
			problems = append(problems, fault.Usage("%q is not a secret id", shown).Hint("an id is 1 to 255 letters, digits, - and _"))
		}
	}
	return errors.Join(problems...)
}

func (c *Client) notifyOnce(message string) {
	if _, again := c.told.LoadOrStore(message, true); !again && c.Notify != nil {
		c.Notify(message)
	}
}
