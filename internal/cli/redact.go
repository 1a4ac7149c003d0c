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
		query.List(&s.known.Files, "file", "PATH", "look for the secrets of these sops files; they are not merged, so every value counts"),
		query.List(&s.known.Dirs, "dir", "PATH", "look for the secrets of every sops file in these folders and below them"),
		query.Count(&s.minLength, "min_length", "ignore values with fewer characters than this, because they would match ordinary text"),
	}, identityOptions(&s.known.Identity)...)
}

func (s *search) matcher(ctx context.Context, con *console) (*leak.Matcher, error) {
	secrets, err := s.known.Secrets(ctx)
	if err != nil {
		return nil, err
	}
	m := leak.NewMatcher(secrets, s.minLength)
	if left := slices.Compact(slices.Sorted(slices.Values(m.TooShort))); len(left) > 0 {
		con.warn("these values are not looked for, because they are booleans or shorter than min_length: " + strings.Join(left, ", "))
	}
	return m, nil
}

func redactCommand() *command {
	var s search
	var matcher *leak.Matcher
	return &command{
		name:    "redact",
		summary: "Run a command, and replace each secret in its output with the secret's name",
		about: `It finds the encrypted values of your sops files, even when they are escaped, encoded or
wrapped. The command gets your standard input and Ctrl-C, and its exit status becomes
that of redact. If a sops file cannot be opened, the command is not run. With no
command, redact filters standard input.`,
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
		if status == exitDone {
			return err
		}
		if err != nil {
			con.warn(fault.Of(err).Cause)
		}
		return passedStatus(status)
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
