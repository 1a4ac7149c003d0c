package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"tfsecrets/gcpseed"
	"tfsecrets/internal/prompt"
)

// skipped is the outcome of a secret for which no value was typed.
const skipped gcpseed.Outcome = "skipped"

// askEach sends each value as soon as it is typed, so that stopping early loses none.
func (c *pushCall) askEach(ctx context.Context, con *console, client *gcpseed.Client, ids []string) (map[string]gcpseed.Outcome, error) {
	statuses, err := client.Status(ctx, ids)
	if err != nil {
		return nil, err
	}
	done := map[string]gcpseed.Outcome{}
	var left []string
	for _, id := range slices.Sorted(maps.Keys(statuses)) {
		switch state := statuses[id].State; {
		case state == gcpseed.Missing, state == gcpseed.Empty, state == gcpseed.Placeholder:
			left, done[id] = append(left, id), skipped
		case c.push.Overwrite && (len(ids) > 0 || state != gcpseed.Set):
			left, done[id] = append(left, id), skipped
		case state != gcpseed.Set:
			con.note("secret " + id + " is " + string(state) + "; give overwrite to be asked for it")
			fallthrough
		default:
			done[id] = gcpseed.Kept
		}
	}
	if left == nil {
		con.note("no secret needs a value")
		return done, nil
	}

	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	terminal, err := prompt.Open(con.In, con.Err, interrupt)
	if err != nil {
		return nil, err
	}
	con.setRaw(true)
	defer con.setRaw(false)
	defer terminal.Restore()
	con.note("these still need a real value: " + strings.Join(left, ", "))
	con.note("type or paste each one, then press Enter. Nothing is shown. Enter alone skips a secret, and Ctrl-D skips the rest.")
	for i, id := range left {
		value, err := ask(ctx, con, terminal, fmt.Sprintf("%s (%d of %d): ", id, i+1, len(left)))
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil && len(bytes.TrimSpace(value)) > 0 {
			warnOfValue(con, value)
			var outcomes map[string]gcpseed.Outcome
			outcomes, err = client.Push(ctx, map[string][]byte{id: value}, c.push)
			maps.Copy(done, outcomes)
		}
		if err != nil {
			return done, err
		}
	}
	return done, nil
}

func ask(ctx context.Context, con *console, terminal *prompt.Terminal, question string) ([]byte, error) {
	for {
		con.question(question)
		value, err := terminal.Read(ctx)
		if con.write("\n"); !errors.Is(err, prompt.ErrStrayKey) {
			return value, err
		}
		con.warn("that held an arrow key or another control character, so it was not used; enter it again")
	}
}
