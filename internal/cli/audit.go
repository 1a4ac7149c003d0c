package cli

import (
	"context"
	"maps"
	"slices"
	"time"

	"tfsecrets/internal/audit"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
	"tfsecrets/internal/query"
)

func auditCommand() *command {
	var s search
	var path string
	return &command{
		name:    "audit",
		summary: "Look for your secrets in a state file, a saved plan, a JSON plan or a log",
		about: `The result names each secret that was found and says where it is. It never shows a
value. The exit status is 3 if any secret was found. The input can be up to 1 GiB.`,
		example: `  terraform state pull | tfsecrets audit --file secrets.yaml --input -
  {"db.password":"helm_release.app attributes.set_sensitive.0.value"}

  tfsecrets audit --dir . --input saved.tfplan`,
		options:     append([]query.Option{query.String(&path, "input", "PATH", "the file to look in, or - for standard input")}, s.options()...),
		timeout:     5 * time.Minute,
		dataOnStdin: func() bool { return path == "-" },
		run: func(ctx context.Context, con *console) ([]byte, error) {
			data, err := auditInput(con, path)
			if err != nil {
				return nil, err
			}
			matcher, err := s.matcher(ctx, con)
			if err != nil {
				return nil, err
			}
			if matcher.Empty() {
				return nil, fault.New("the sops files have no value to look for, so the audit would prove nothing").
					Hint("check the files, or lower min_length")
			}
			found, err := audit.Search(matcher, data)
			if err != nil {
				return nil, fault.In("input", err)
			}
			if len(found) > 0 {
				err = fault.New("the input holds these secrets: %s", fault.List(slices.Sorted(maps.Keys(found)))).Kind(errGate).
					Hint("do not publish it; if others could read it already, rotate those secrets")
			}
			return query.Result(found).JSON(), err
		},
	}
}

func auditInput(con *console, path string) ([]byte, error) {
	switch path {
	case "":
		return nil, query.Missing("input", "name the state file, plan or log, as in --input terraform.tfstate")
	case "-":
		return con.data(audit.MaxInput)
	}
	data, err := input.File(path, audit.MaxInput)
	return data, fault.In(fault.Name(path), err)
}
