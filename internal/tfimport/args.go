package tfimport

import (
	"os"
	"slices"
	"strings"

	"github.com/google/shlex"
)

// Terraform adds the flags in TF_CLI_ARGS and TF_CLI_ARGS_COMMAND to its command
// line. Users write those for their own plan and apply, so each of our commands
// gets only the ones that suit it.
var (
	variableFlags = []string{"var", "var-file"}
	stateFlags    = []string{"lock", "parallelism", "state", "state-out", "backup"}
)

// command is one run of Terraform: its arguments, and what it changes in the environment.
type command struct{ args, env []string }

func (t *terraform) planCommand(refresh bool, targets, extra []string) command {
	args := []string{"plan", "-input=false", "-json", "-lock-timeout=1m", "-detailed-exitcode=false", "-out=" + t.planFile}
	if !refresh {
		args = append(args, "-refresh=false")
	}
	for _, target := range targets {
		args = append(args, "-target="+target)
	}
	return command{args: slices.Concat(args, t.allVariables(), extra)}
}

// applyCommand passes no variables: the plan has them, and Terraform 1.5 refuses them here.
func (t *terraform) applyCommand() command {
	args := []string{"apply", "-input=false", "-json", "-lock-timeout=1m"}
	return command{
		args: slices.Concat(args, userFlags(stateFlags, "_apply", ""), []string{t.planFile}),
		env:  []string{"TF_CLI_ARGS=", "TF_CLI_ARGS_apply="},
	}
}

// importCommand must see the same variables as the plan that checked the import.
func (t *terraform) importCommand(address, id string) command {
	args := []string{"import", "-input=false", "-no-color", "-lock-timeout=1m"}
	return command{
		args: slices.Concat(args, userFlags(stateFlags, "_plan", ""), t.allVariables(), []string{address, id}),
		env:  []string{"TF_CLI_ARGS="},
	}
}

// allVariables lists the variables in rising precedence. Someone who only ever
// runs apply has them in TF_CLI_ARGS_apply alone.
func (t *terraform) allVariables() []string {
	own := userFlags(variableFlags, "_plan")
	if own == nil {
		own = userFlags(variableFlags, "_apply")
	}
	return slices.Concat(own, userFlags(variableFlags, ""), t.variables)
}

// userFlags returns the named flags from TF_CLI_ARGS with each suffix, as -name=value.
func userFlags(names []string, suffixes ...string) (flags []string) {
	for _, suffix := range suffixes {
		words, _ := shlex.Split(os.Getenv("TF_CLI_ARGS" + suffix)) // Terraform reports a bad quote itself
		for i := 0; i < len(words); i++ {
			name, _, hasValue := strings.Cut(strings.TrimLeft(words[i], "-"), "=")
			switch {
			case !strings.HasPrefix(words[i], "-") || !slices.Contains(names, name):
			case hasValue || name == "lock" || i+1 == len(words):
				flags = append(flags, words[i])
			default:
				flags = append(flags, words[i]+"="+words[i+1])
				i++
			}
		}
	}
	return flags
}
