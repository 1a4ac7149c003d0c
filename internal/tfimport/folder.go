package tfimport

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
)

// This file reads what init has left in a root module's folder, and locks that folder.

// lockWait is as long as our commands wait for Terraform's own lock.
const lockWait = time.Minute

// findBinary keeps to the tool that the folder is used with, since the other
// would rewrite its lock file and state.
func findBinary(name, dir string) (string, error) {
	candidates := []string{"terraform", "tofu"}
	// Terragrunt tells its hooks which tool it runs.
	if name = cmp.Or(name, os.Getenv("TG_CTX_TF_PATH")); name != "" {
		candidates = []string{name}
	} else if belongsToOpenTofu(dir) {
		candidates = []string{"tofu", "terraform"}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", fault.New("cannot find %s", fault.Name(strings.Join(candidates, " or "))).Hint("install it, or give its path as terraform")
}

func belongsToOpenTofu(dir string) bool {
	lock, _ := os.ReadFile(filepath.Join(dir, ".terraform.lock.hcl")) // a new folder has none
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".json"), ".tofu") {
			return true
		}
	}
	return strings.Contains(string(lock), `"tofu init"`) || strings.Contains(string(lock), `"registry.opentofu.org/`)
}

// dataFile reads one of the files in which Terraform remembers init's choices.
func dataFile(dir, name string) []byte {
	data := cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform")
	if !filepath.IsAbs(data) {
		data = filepath.Join(dir, data)
	}
	text, _ := os.ReadFile(filepath.Join(data, name)) // without the file, the default applies
	return text
}

func currentWorkspace(dir string) string {
	return cmp.Or(os.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(dataFile(dir, "environment"))), "default")
}

// lockFolder keeps other bootstraps out. The operating system drops the lock
// when the process ends, also after kill -9.
func (b *bootstrap) lockFolder(ctx context.Context) (unlock func(), err error) {
	path := filepath.Join(b.Dir, ".terraform", "tfsecrets.lock")
	_ = os.Mkdir(filepath.Dir(path), 0o755) // TryLock reports what matters
	lock := flock.New(path, flock.SetPermissions(0o644))
	locked, err := lock.TryLock()
	if err != nil {
		b.Warn("cannot lock " + path + " (" + input.Reason(err) + "), so make sure that no other bootstrap runs in this folder")
		return func() {}, nil
	}
	if !locked {
		defer b.Step("waiting for another bootstrap in " + b.Dir)()
		limited, cancel := context.WithTimeout(ctx, lockWait)
		defer cancel()
		if locked, _ = lock.TryLockContext(limited, 200*time.Millisecond); !locked {
			busy := fault.New("another bootstrap is running in %s", b.Dir).Hint("run again when it has finished, or use a copy of the folder")
			return nil, errors.Join(ctx.Err(), busy)
		}
	}
	return func() { _ = lock.Unlock() }, nil
}
