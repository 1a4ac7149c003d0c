package cli

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
	"tfsecrets/internal/leak"
	"tfsecrets/internal/proc"
	"tfsecrets/internal/query"
	"tfsecrets/internal/source"
)

// search says which secrets redact and audit look for.
type search struct {
	known     source.Known
	minLength int
}

func (s *search) options() []query.Option {
	s.minLength = 8
	return append([]query.Option{
		query.List(&s.known.Files, "file", "PATH", "sops files whose secrets to look for; they all count, and are not merged"),
		query.List(&s.known.Dirs, "dir", "PATH", "folders in which every sops file counts, at any depth"),
		query.Count(&s.minLength, "min_length", "leave out values with fewer characters, since they occur in any text"),
	}, identityOptions(&s.known.Identity)...)
}

func (s *search) matcher(ctx context.Context, con *console) (*leak.Matcher, error) {
	secrets, err := s.known.Secrets(ctx)
	if err != nil {
		return nil, err
	}
	m := leak.NewMatcher(secrets, s.minLength)
	if left := slices.Compact(slices.Sorted(slices.Values(m.TooShort))); len(left) > 0 {
		con.warn("these are booleans or shorter than min_length, so they are not looked for: " + strings.Join(left, ", "))
	}
	return m, nil
}

func redactCommand() *command {
	var s search
	var matcher *leak.Matcher
	return &command{
		name:    "redact",
		summary: "Run a command, and replace each secret in its output with the secret's name",
		about: `It finds the encrypted values of your sops files also when they are escaped, encoded or
wrapped. Standard input, Ctrl-C and the exit status pass through. If a file cannot be
opened, the command is not run. With no command, it filters standard input.`,
		example: `  tfsecrets redact --file secrets.yaml -- terraform apply

  tfsecrets redact --dir . < old.log > clean.log`,
		options:     s.options(),
		timeout:     time.Minute,
		dataOnStdin: func() bool { return true },
		run: func(ctx context.Context, con *console) (_ []byte, err error) {
			matcher, err = s.matcher(ctx, con)
			return nil, err
		},
		stream: func(ctx context.Context, con *console, args []string) error { return redact(ctx, con, matcher, args) },
	}
}

func redact(ctx context.Context, con *console, matcher *leak.Matcher, args []string) error {
	if len(args) > 0 {
		status, err := proc.Filtered{Args: args, In: con.In, Out: con.Out, Err: con.Err, Filter: func(to io.Writer) io.WriteCloser {
			return matcher.NewRedactor(to)
		}}.Run()
		if err == nil && status != exitDone {
			err = passedStatus(status)
		}
		return err
	}
	if isTerminal(con.In) {
		return query.Missing("a command, or text on standard input,", "write the command after --, or pipe a log in")
	}
	// Ctrl-C reaches the program that writes into our pipe too, and it must be able to finish its output.
	_, err := bounded(ctx, time.Minute, func() ([]byte, error) {
		filter := matcher.NewRedactor(con.Out)
		_, err := io.Copy(filter, con.In)
		if err = cmp.Or(err, filter.Close()); err != nil {
			return nil, fault.New("cannot copy standard input to standard output: %s", input.Reason(err)).Hint("check the programs at both ends")
		}
		return nil, nil
	})
	return err
}
