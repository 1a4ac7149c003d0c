package gcpseed

import (
	"context"
	"crypto/rand"
	"errors"
	"math/big"
	"time"

	"tfsecrets/internal/fault"
)

const (
	callTimeout = 10 * time.Second
	firstPause  = 200 * time.Millisecond
	longPause   = 8 * time.Second
	// outageWait bounds retries while the service is unavailable.
	outageWait = 30 * time.Second
	// quotaWait spans two quota windows in which none of our secrets was finished.
	quotaWait = 130 * time.Second
)

// backoff paces one operation's retries.
type backoff struct {
	since time.Time
	step  time.Duration
}

func (b *backoff) pause(ctx context.Context, longest time.Duration) error {
	b.step = min(max(2*b.step, firstPause), longest)
	jitter, err := rand.Int(rand.Reader, big.NewInt(int64(b.step/2)))
	if err != nil {
		return err
	}
	return sleep(ctx, b.step/2+time.Duration(jitter.Int64()))
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// awaitRetry waits and returns nil if err may pass, and returns the error to report otherwise.
func (c *Client) awaitRetry(ctx context.Context, b *backoff, err error) error {
	if b.since.IsZero() {
		b.since = time.Now()
	}
	var deadline time.Time
	switch {
	case errors.Is(err, errServerError), errors.Is(err, errNoAnswer):
		deadline = b.since.Add(outageWait)
	case errors.Is(err, ErrAPIDisabled):
		if deadline = b.since.Add(c.EnableWait); c.EnableWait > 0 {
			c.notifyOnce("the Secret Manager API is not enabled yet in project " + c.project + "; waiting up to " + c.EnableWait.String())
		}
	case errors.Is(err, errOverQuota):
		deadline = time.Unix(0, max(b.since.UnixNano(), c.progress.Load())).Add(quotaWait)
		if time.Since(b.since) > longPause {
			c.notifyOnce("waiting for Secret Manager's per-minute quota")
		}
	}
	if !time.Now().Before(deadline) {
		return err
	}
	if b.pause(ctx, min(longPause, max(time.Until(deadline), firstPause))) != nil {
		cause := fault.Of(err)
		return fault.New("%s; before that, %s", fault.Of(ctx.Err()).Cause, cause.Cause).Hint("%s", cause.Next).Kind(ctx.Err())
	}
	return nil
}

// try makes one request.
func try[T any](ctx context.Context, c *Client, permission string, request func(context.Context) (T, error)) (T, error) {
	bounded, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	reply, err := until(bounded, request)
	switch {
	case err == nil:
		return reply, nil
	case ctx.Err() != nil:
		return reply, ctx.Err()
	}
	return reply, c.classify(err, "secretmanager."+permission)
}

// until returns when ctx ends, even if request does not: Google's client sends
// its list calls without their context.
func until[T any](ctx context.Context, request func(context.Context) (T, error)) (none T, _ error) {
	var reply T
	finished := make(chan error, 1)
	go func() {
		var err error
		defer func() { finished <- err }()
		defer fault.Recover(&err)
		reply, err = request(ctx)
	}()
	select {
	case err := <-finished:
		return reply, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// call repeats a request that is safe to repeat.
func call[T any](ctx context.Context, c *Client, permission string, request func(context.Context) (T, error)) (T, error) {
	b := backoff{since: time.Now()}
	for {
		reply, err := try(ctx, c, permission, request)
		if err == nil {
			return reply, nil
		}
		if err := c.awaitRetry(ctx, &b, err); err != nil {
			return reply, err
		}
	}
}
