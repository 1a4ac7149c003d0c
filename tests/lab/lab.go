// Package lab runs tfsecrets beside the real tools, for the tests, the demo
// and the benchmark. Everything that it starts stays on loopback.
package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// Lab is a scratch folder with a freshly built tfsecrets.
type Lab struct {
	// Repo is the checkout, and Dir the scratch folder.
	Repo, Dir string
	// Cluster starts etcd and the Kubernetes API server when first called.
	Cluster func() (*Cluster, error)
	// Release unpacks and builds ReleaseCommit when first called, and returns its folder.
	Release func() (string, error)

	mu      sync.Mutex
	daemons []*exec.Cmd
}

// New builds the program. Close the lab when done.
func New() (*Lab, error) {
	gomod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return nil, err
	}
	l := &Lab{Repo: filepath.Dir(strings.TrimSpace(string(gomod)))}
	l.Cluster, l.Release = sync.OnceValues(l.startCluster), sync.OnceValues(l.buildRelease)
	if l.Dir, err = os.MkdirTemp("", "lab"); err != nil {
		return nil, err
	}
	build := exec.Command("go", "build", "-o", l.Program(), ".")
	build.Dir = l.Repo
	if out, err := build.CombinedOutput(); err != nil {
		return nil, errors.Join(fmt.Errorf("building: %w\n%s", err, out), l.Close())
	}
	return l, l.mirrorProviders()
}

// Close stops the servers and removes the scratch folder.
func (l *Lab) Close() error {
	for _, daemon := range l.daemons {
		_ = daemon.Process.Kill()
		_ = daemon.Wait()
	}
	return os.RemoveAll(l.Dir)
}

// Program is the path of the built tfsecrets.
func (l *Lab) Program() string { return filepath.Join(l.Dir, "bin", "tfsecrets") }

// Path is the search path of the lab's programs.
func (l *Lab) Path() string {
	dirs := []string{filepath.Dir(l.Program()), filepath.Join(l.Repo, ".tools", "env", "bin"), os.Getenv("PATH")}
	return strings.Join(dirs, string(filepath.ListSeparator))
}

// Find returns a tool's path, or "". Terraform counts only with its providers.
func (l *Lab) Find(tool string) string {
	if _, err := os.Stat(filepath.Join(l.Dir, "mirror")); err != nil && (tool == "terraform" || tool == "tofu") {
		return ""
	}
	for _, dir := range filepath.SplitList(l.Path()) {
		if path, err := exec.LookPath(filepath.Join(dir, tool)); err == nil {
			return path
		}
	}
	return ""
}

// OldTerraform is the path of the oldest Terraform that is supported.
func (l *Lab) OldTerraform() string {
	return filepath.Join(l.Repo, ".tools", "old", "bin", "terraform")
}

// Lacks says which of the tools are missing and how to get them, or "".
func (l *Lab) Lacks(tools ...string) string {
	var missing []string
	for _, tool := range tools {
		if l.Find(tool) == "" {
			missing = append(missing, tool)
		}
	}
	if missing == nil {
		return ""
	}
	return "needs " + strings.Join(missing, ", ") + "; with micromamba, mamba or conda at hand, make installs all but docker-registry, which is in Debian"
}

// mirrorProviders offers the installed providers under both tools' registry names.
func (l *Lab) mirrorProviders() error {
	binaries, _ := filepath.Glob(filepath.Join(l.Repo, ".tools", "*", "plugins", "*", "hashicorp", "*", "*", "*", "terraform-provider-*"))
	for _, binary := range binaries {
		_, rest, _ := strings.Cut(binary[len(l.Repo):], "hashicorp")
		for _, registry := range []string{"registry.terraform.io", "registry.opentofu.org"} {
			link := filepath.Join(l.Dir, "mirror", registry, "hashicorp", rest)
			if _, err := os.Lstat(link); err == nil {
				continue // two prefixes have this version
			}
			if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(binary, link)); err != nil {
				return err
			}
		}
	}
	config := fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", filepath.Join(l.Dir, "mirror"))
	return os.WriteFile(filepath.Join(l.Dir, "terraformrc"), []byte(config), 0o600)
}

// closedPort is on loopback, and nothing listens there.
const closedPort = "127.0.0.1:1"

// Env is the whole environment of every program that the lab runs. It is the
// one place that keeps SDKs and tools from looking for metadata and updates.
func (l *Lab) Env(home string) []string {
	return []string{
		"PATH=" + l.Path(),
		"HOME=" + home,
		"TMPDIR=" + home,
		"TF_CLI_CONFIG_FILE=" + filepath.Join(l.Dir, "terraformrc"),
		"TF_IN_AUTOMATION=1",
		"CHECKPOINT_DISABLE=1",
		"SOPS_DISABLE_VERSION_CHECK=1",
		"AWS_EC2_METADATA_DISABLED=true",
		"GCE_METADATA_HOST=" + closedPort,
		"HTTPS_PROXY=http://" + closedPort,
		"HTTP_PROXY=http://" + closedPort,
	}
}
