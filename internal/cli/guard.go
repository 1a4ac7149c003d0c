package cli

import (
	"context"
	"time"

	"tfsecrets/internal/helm"
	"tfsecrets/internal/input"
	"tfsecrets/internal/query"
)

func guardCommand() *command {
	var then []string
	return &command{
		name:    "guard",
		summary: "Stop a Helm release that still holds sops ciphertext or a marker",
		about: `This is a Helm post-renderer. It copies manifests from standard input to standard
output unchanged. If they hold sops ciphertext, or a marker that stands in for a
secret, it fails instead, and names each object and field.`,
		example: `  helm template app ./chart | tfsecrets guard

  postrender = { binary_path = "tfsecrets", args = ["guard"] }`,
		options: []query.Option{
			query.List(&then, "then", "WORD", "your own post-renderer and its arguments, to run on what the guard lets through"),
		},
		timeout:     time.Minute,
		dataOnStdin: func() bool { return true },
		run: func(ctx context.Context, con *console) ([]byte, error) {
			manifests, err := con.data(input.MaxFile)
			if err == nil {
				err = helm.Guard(manifests)
			}
			if err != nil {
				return nil, err
			}
			if len(then) > 0 {
				return helm.Chain(ctx, manifests, then)
			}
			return manifests, nil
		},
	}
}
