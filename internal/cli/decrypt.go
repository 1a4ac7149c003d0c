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
		about: `By default each value comes out under its path, such as db.password. A file that was
changed without sops is refused.

Terraform's external data source stores the whole result in state, so keep only what
you need with select or pick. To store nothing, use modules/sops-values.`,
		example: `  tfsecrets decrypt --file secrets.yaml --pick password=db.password
  {"password":"..."}`,
		options: append(sourceOptions(from),
			query.Choice(&output.Form, "output", "the form of the result", source.Flat, source.JSON, source.Raw, source.Sealed),
			query.Bool(&output.Base64, "base64", "encode each value in base64; Terraform would alter a binary value otherwise"),
			plannedOption(&output.Planned),
		),
		timeout: time.Minute,
		run:     func(ctx context.Context, _ *console) ([]byte, error) { return printed(from.Decrypt(ctx, output)) },
	}
}
