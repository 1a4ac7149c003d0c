package gcpseed

import (
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"tfsecrets/internal/fault"
)

// parallel is how many secrets are worked on at once.
const parallel = 50

// each works on every secret, whatever becomes of the others, and returns the
// results of those that succeeded beside the failures of the rest.
func each[T any](c *Client, ids []string, work func(secretAPI) (T, error)) (map[string]T, error) {
	if err := CheckIDs(ids...); err != nil {
		return nil, err
	}
	results, failures := make([]T, len(ids)), make([]error, len(ids))
	var forAll atomic.Pointer[fault.Error] // a failure that the remaining secrets would only wait for again
	var group errgroup.Group
	group.SetLimit(parallel)
	for i, id := range ids {
		group.Go(func() error {
			defer fault.Recover(&failures[i])
			if err := forAll.Load(); err != nil {
				failures[i] = err
				return nil
			}
			switch results[i], failures[i] = work(secretAPI{c, id}); {
			case failures[i] == nil:
				c.progress.Store(time.Now().UnixNano())
			case errors.Is(failures[i], ErrAPIDisabled), errors.Is(failures[i], ErrUnavailable) && c.stalled():
				forAll.Store(fault.Of(failures[i]))
			}
			return nil
		})
	}
	_ = group.Wait() // failures has them all

	done := make(map[string]T, len(ids))
	for i, id := range ids {
		if failures[i] == nil {
			done[id] = results[i]
		}
	}
	return done, grouped(ids, failures)
}

// stalled tells an outage from trouble with one secret.
func (c *Client) stalled() bool { return time.Since(time.Unix(0, c.progress.Load())) > outageWait/2 }

// grouped makes one error for each cause, which names all the secrets that it hit.
func grouped(ids []string, failures []error) error {
	var causes []*fault.Error
	victims := map[string][]string{}
	for i, failure := range failures {
		if failure == nil {
			continue
		}
		cause := fault.Of(failure)
		if victims[cause.Cause+cause.Next] == nil {
			causes = append(causes, cause)
		}
		victims[cause.Cause+cause.Next] = append(victims[cause.Cause+cause.Next], ids[i])
	}
	var all []error
	for _, cause := range causes {
		hit, subject := victims[cause.Cause+cause.Next], "secret "
		if len(hit) > 1 {
			subject = "secrets "
		}
		all = append(all, fault.In(subject+strings.Join(hit, ", "), cause))
	}
	return errors.Join(all...)
}
