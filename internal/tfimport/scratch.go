package tfimport

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Terraform takes import blocks only from the root module's folder, where every
// other run reads them too. With another workspace or other variables, such a run
// would import our secrets and then replace them. So the file also declares a
// variable that only we can give, and without which no other run starts.

const (
	scratchFile     = "tfsecrets_bootstrap_scratch.tf"
	scratchHeader   = "# Written by tfsecrets bootstrap while it plans. If none is running, delete this file.\n"
	scratchVariable = "tfsecrets_bootstrap_is_running"
	// The type refuses whatever a person types at Terraform's prompt.
	scratchDeclaration = `
variable %q {
  description = "Do not answer. Wait for tfsecrets bootstrap to finish; if none is running, delete %s."
  type        = object({ %s = bool })
  nullable    = false
}
`
)

// writeScratch returns the argument that lets a plan use the file.
func writeScratch(dir string, candidates []candidate) (argument string, err error) {
	path, field := filepath.Join(dir, scratchFile), "run_"+rand.Text()
	text := scratchHeader + fmt.Sprintf(scratchDeclaration, scratchVariable, scratchFile, field) + importBlocks(candidates)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		return "", writeError(path, err)
	}
	return "-var=" + scratchVariable + "={" + field + "=true}", nil
}

// removeScratch also clears what a killed run left behind.
func removeScratch(dir string) {
	path := filepath.Join(dir, scratchFile)
	if text, err := os.ReadFile(path); err == nil && (len(text) == 0 || strings.HasPrefix(string(text), scratchHeader)) {
		_ = os.Remove(path) // a plan will say so if it is in the way
	}
}
