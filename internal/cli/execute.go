package cli

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
	"tfsecrets/internal/query"
)

const (
	queryVariable = "TFSECRETS_QUERY"
	// Terraform sets this for providers, and what they start inherits it.
	providerVariable = "TF_PLUGIN_MAGIC_COOKIE"
	// leastCleanup lets any command stop its helper programs and say what it was waiting for.
	leastCleanup = 2 * time.Second
)

func (c *command) execute(ctx context.Context, con *console, flags map[string][]string, args []string) error {
	start := time.Now()
	set := query.NewSet(c.options)
	if err := c.gather(ctx, con, set, flags); err != nil {
		return err
	}
	for _, warning := range set.Warnings() {
		con.warn(warning)
	}
	limited, cancel := context.WithDeadline(ctx, start.Add(c.timeout))
	defer cancel()
	out, err := bounded(limited, max(c.cleanup, leastCleanup), func() ([]byte, error) { return c.run(limited, con) })
	if c.stream != nil && err == nil && ctx.Err() == nil {
		return c.stream(ctx, con, args)
	}
	if c.stream != nil {
		return cmp.Or(err, ctx.Err())
	}
	if out == nil {
		return err
	}
	// A reader that has stopped reading must not keep the timeout or a signal from ending the call.
	_, writeErr := bounded(limited, leastCleanup, func() ([]byte, error) {
		if _, err := con.Out.Write(out); err != nil {
			return nil, fault.New("%s", input.Reason(err)).Hint("check what reads standard output")
		}
		return nil, nil
	})
	return cmp.Or(fault.In("cannot write the result", writeErr), err)
}

// gather applies the flags, the variable and standard input.
func (c *command) gather(ctx context.Context, con *console, set *query.Set, flags map[string][]string) error {
	variable, byProvider := os.Getenv(queryVariable), os.Getenv(providerVariable) != ""
	// Neither is true of a child of ours.
	_ = os.Unsetenv(queryVariable)
	_ = os.Unsetenv(providerVariable)

	if err := set.Flags(flags); err != nil {
		return err
	}
	if err := set.Read(strings.NewReader(variable), queryVariable); err != nil {
		return err
	}
	isData := c.dataOnStdin != nil && c.dataOnStdin()
	if isData || isTerminal(con.In) || !byProvider && (len(flags) > 0 || variable != "") {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	con.stdinTaken = true
	_, err := bounded(ctx, 0, func() ([]byte, error) { return nil, set.Read(con.In, "standard input") })
	if ctx.Err() != nil {
		return fault.In("waiting for a query on standard input", err)
	}
	return err
}

// bounded returns at most grace after ctx ends, even from work that cannot be cancelled.
func bounded(ctx context.Context, grace time.Duration, work func() ([]byte, error)) ([]byte, error) {
	type result struct {
		out []byte
		err error
	}
	done := make(chan result, 1)
	go func() {
		var r result
		defer func() { done <- r }()
		defer fault.Recover(&r.err)
		r.out, r.err = work()
	}()
	select {
	case r := <-done:
		return r.out, r.err
	case <-ctx.Done():
	}
	select {
	case r := <-done:
		return r.out, r.err
	case <-time.After(grace):
		return nil, ctx.Err()
	}
}
