// Package cli composes the commands. Only it prints, or knows of exit statuses.
package cli

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/query"
)

// Exit statuses.
const (
	exitDone = iota
	exitFailed
	exitUsage
	exitGate
)

// version is set by the linker for archives.
var version string

// Streams are the process's standard streams.
type Streams struct{ In, Out, Err *os.File }

// command is one verb. Its options write into the state that run reads.
type command struct {
	name, summary, about, example string
	options                       []query.Option
	timeout                       time.Duration
	// cleanup is how long run may go on after the timeout or an interrupt.
	cleanup time.Duration
	// dataOnStdin, if set, reports whether standard input is data and no query.
	dataOnStdin func() bool
	run         func(context.Context, *console) ([]byte, error)
	// stream, if set, follows run with no time limit. It gets the arguments after the options.
	stream func(ctx context.Context, con *console, args []string) error
}

// passedStatus is the exit status of a command that redact ran, which has said for itself what went wrong.
type passedStatus int

func (passedStatus) Error() string { return "the command failed" }

func commands() []*command {
	all := []*command{
		decryptCommand(), helmCommand(), guardCommand(),
		seedCommand(), statusCommand(), pushCommand(), bootstrapCommand(),
		redactCommand(), auditCommand(),
	}
	for _, c := range all {
		help := "the time limit for the whole call"
		if c.stream != nil {
			help = "the time limit for opening the files; the command has none"
		}
		c.options = append(c.options, query.Duration(&c.timeout, "timeout", help))
	}
	return all
}

// Run runs one command line and returns the exit status.
func Run(ctx context.Context, args []string, streams Streams) int {
	con := newConsole(streams)
	root := rootCommand(con)
	root.SetArgs(args)
	ran, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	if status, ok := errors.AsType[passedStatus](err); ok {
		return int(status)
	}
	if ran.HasParent() && ran.Parent().Name() == "completion" {
		err = fault.Usage("completion takes one shell's name").Hint("run `tfsecrets completion bash`, or zsh or fish")
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		// Standard error may be the same blocked pipe that has just held up the result.
		limited, cancel := context.WithTimeout(context.Background(), leastCleanup)
		defer cancel()
		_, _ = bounded(limited, 0, func() ([]byte, error) { con.report(err); return nil, nil })
	} else {
		con.report(err)
	}
	if errors.Is(err, query.ErrMissing) {
		con.write("\n" + ran.UsageString())
	}
	switch {
	case errors.Is(err, errGate):
		return exitGate
	case errors.Is(err, fault.ErrUsage):
		return exitUsage
	}
	return exitFailed
}

// errGate matches the error for a require option that is not met.
var errGate = errors.New("gate not met")

// printed is a command's output, which is empty after a failure.
func printed(result query.Result, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return result.JSON(), nil
}

func rootCommand(con *console) *cobra.Command {
	cobra.EnableCommandSorting = false
	cobra.MousetrapHelpText = ""
	root := &cobra.Command{
		Use:   "tfsecrets",
		Short: "Get secrets from sops files into Helm releases and Google Secret Manager",
		Long: `tfsecrets gets secrets from sops files into Helm releases and Google Secret Manager,
and keeps them out of Terraform's logs and state.

Give an option as a flag (--age-key-file), or as a key ("age_key_file") of a JSON
query on standard input or in TFSECRETS_QUERY. Most commands print one JSON object
of strings. The exit status is 0 for success, 1 for a failure, 2 for wrong usage,
and 3 when a check such as --require is not met.`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          cobra.ArbitraryArgs,
	}
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
		root.AddCommand(c.cobra(con))
	}
	root.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			return query.Unknown("command", args[0], append(names, "completion", "help"))
		}
		return query.Missing("a command", `in Terraform, name it too: program = ["tfsecrets", "decrypt"]`)
	}
	root.SetOut(con.Out)
	root.SetErr(con.Err)
	root.SetFlagErrorFunc(flagError)
	return root
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "devel"
}

func (c *command) cobra(con *console) *cobra.Command {
	flags := map[string][]string{}
	cmd := &cobra.Command{
		Use: c.name, Short: c.summary, Long: c.summary + ".\n\n" + c.about, Example: c.example,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && c.stream != nil && cmd.ArgsLenAtDash() != 0 {
				return fault.Usage("unexpected argument").Hint("name each file with its own --file, and write -- before the command")
			}
			if len(args) > 0 && c.stream == nil {
				// An argument may be a value, so it is not repeated.
				return fault.Usage("unexpected argument").Kind(query.ErrMissing).
					Hint("name a file with --file and a secret with --secret; to turn a switch off, write it like --dry-run=false")
			}
			return c.execute(cmd.Context(), con, flags, args)
		},
	}
	if c.stream != nil {
		cmd.Use += " [flags] [-- COMMAND ...]"
		cmd.Flags().SetInterspersed(false)
	}
	cmd.Flags().SortFlags = false
	for _, o := range c.options {
		help := o.Help
		if o.Choices != nil {
			help += ": " + strings.Join(o.Choices, ", ")
		}
		flag := cmd.Flags().VarPF(&flagValue{o, flags}, o.Flag(), "", help)
		if o.Arg == "" {
			flag.NoOptDefVal = "true"
		}
		if o.Choices != nil {
			// Fails only for a flag that does not exist.
			_ = cmd.RegisterFlagCompletionFunc(o.Flag(), cobra.FixedCompletions(o.Choices, cobra.ShellCompDirectiveNoFileComp))
		}
	}
	return cmd
}

// flagValue only collects: pflag's own errors would quote the value.
type flagValue struct {
	option query.Option
	uses   map[string][]string
}

func (f *flagValue) String() string { return f.option.Default }

func (f *flagValue) Type() string {
	if f.option.Arg == "" {
		return "bool"
	}
	return f.option.Arg
}

func (f *flagValue) Set(value string) error {
	f.uses[f.option.Name] = append(f.uses[f.option.Name], value)
	return nil
}

func flagError(cmd *cobra.Command, err error) error {
	if e, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		return fault.Usage("--%s needs a value", e.GetFlag().Name).Hint("it takes %s", e.GetFlag().Usage)
	}
	e, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return fault.Usage("a flag is malformed").Hint("write it as --name value")
	}
	if args := cmd.Flags().Args(); !cmd.HasParent() && len(args) > 0 {
		return cmd.RunE(cmd, args) // the command is what was mistyped
	}
	if cmd.Name() == "bootstrap" && e.GetSpecifiedName() == "project" {
		return fault.Usage("unknown option --project").Hint("the project comes from the HCL; if that is a variable, give --var project=ID")
	}
	var valid []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { valid = append(valid, "--"+f.Name) })
	if short, _, _ := strings.Cut(e.GetSpecifiedShortnames(), "="); short != "" {
		return query.Unknown("option", "-"+short, valid)
	}
	return query.Unknown("option", "--"+e.GetSpecifiedName(), valid)
}
