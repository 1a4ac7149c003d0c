package cli

import (
	"context"
	"time"

	"tfsecrets/internal/query"
	"tfsecrets/internal/source"
)

func decryptCommand() *command {
	from, output := &source.Source{}, source.Output{Form: source.Flat}
	return &command{
		name:    "decrypt",
		summary: "Decrypt sops files into a flat map, typed JSON or their own format",
		about: `The MAC is always verified. A flat key is the gjson path that selects its value.
Through Terraform's external data source the whole result reaches state, so use
select or pick to keep it small. modules/sops-values keeps the values out of state.`,
		example: `  tfsecrets decrypt --file secrets.yaml --pick password=db.password
  {"password":"..."}`,
		options: append(sourceOptions(from),
			query.Choice(&output.Form, "output", "the result's form", source.Flat, source.JSON, source.Raw, source.Sealed),
			query.Bool(&output.Base64, "base64", "encode every value of the result, for those that Terraform would alter"),
			plannedOption(&output.Planned),
		),
		timeout: time.Minute,
		run:     func(ctx context.Context, _ *console) ([]byte, error) { return printed(from.Decrypt(ctx, output)) },
	}
}
