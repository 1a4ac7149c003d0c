package source

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
)

// MarkerPrefix starts every marker. Markers are stored in Terraform state, so it
// must never change. It is alphanumeric so that urlquery and quote leave it whole.
const MarkerPrefix = "tfsecretssealed"

// Marker stands for a value where the value may not go. It digests the
// ciphertext, which needs no key, which sops changes only when the value
// changes, and which tells nothing about the value.
func Marker(n *decrypt.Node) string {
	hash := sha256.New()
	for path, leaf := range n.Leaves() {
		switch {
		case len(path) == 0 && IsSecret(leaf):
			fmt.Fprint(hash, leaf.Ciphertext)
		case IsSecret(leaf):
			fmt.Fprintf(hash, "%q %q\n", path, leaf.Ciphertext)
		default: // it stands in the file in the clear
			fmt.Fprintf(hash, "%q %d %q\n", path, leaf.Kind, leaf.Text)
		}
	}
	return MarkerPrefix + hex.EncodeToString(hash.Sum(nil)[:8])
}

// IsSecret reports whether n is a single value that was encrypted.
func IsSecret(n *decrypt.Node) bool { return n.Ciphertext != "" && n.Kind < decrypt.List }

// HoldsSecret reports whether any part of n was encrypted.
func HoldsSecret(n *decrypt.Node) bool {
	return IsSecret(n) || slices.ContainsFunc(n.Items, HoldsSecret)
}

// CheckPlanned keeps a saved plan from applying a value that nobody has reviewed.
func CheckPlanned(planned, markers map[string]string) error {
	if planned == nil {
		return nil
	}
	var changed []string
	for name, marker := range markers {
		if planned[name] != marker {
			changed = append(changed, name)
		}
	}
	for name := range planned {
		if markers[name] == "" {
			changed = append(changed, name)
		}
	}
	if changed == nil {
		return nil
	}
	slices.Sort(changed)
	return fault.New("the sops file has changed since the plan was made, at %s", fault.List(changed)).
		Hint("nothing was sent; plan again, and apply the new plan")
}
