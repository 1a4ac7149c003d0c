package query

import (
	"tfsecrets/internal/tftext"
)

// Result is what a command prints: the flat map that Terraform's external data source takes.
type Result map[string]string

// JSON returns the result as one line, keys sorted.
func (r Result) JSON() []byte { return []byte(tftext.JSON(r) + "\n") }
