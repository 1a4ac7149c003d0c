package tests

import (
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// goTool runs the go command as a developer has it, with its caches.
func goTool(t *testing.T, dir string, env []string, args ...string) {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

// runsBothHalves uses a binary from a folder outside the checkout.
func (u *user) runsBothHalves(binary string) {
	u.encrypt("secrets.yaml", "token: 'a,b'\n")
	assert.Contains(u.t, u.run(binary, "helm", "--file", "secrets.yaml").Out, `a\\\\,b`)
	assert.JSONEq(u.t, `{"token":"seeded"}`, u.run(binary, "seed", "--secret", "token").Out)
	assert.JSONEq(u.t, `{"token":"added"}`, u.run(binary, "push", "--file", "secrets.yaml").Out)
}

func TestArchive(t *testing.T) {
	t.Parallel()
	need(t, "tar")
	u, _ := cloudUser(t)
	name := "tfsecrets_1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"
	for _, out := range []string{"first", "second"} {
		goTool(t, theLab.Repo, nil, "run", "./scripts/dist", "-out", filepath.Join(u.Dir, out), "1.2.3", runtime.GOOS+"/"+runtime.GOARCH)
	}
	assert.Equal(t, fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(u.read("first/"+name))), name), u.read("second/tfsecrets_1.2.3_checksums.txt"))

	u.run("tar", "xzf", "first/"+name)
	for _, file := range []string{"LICENSE", "completions/_tfsecrets", "modules/gcp-secrets/main.tf", "docs/helm.md"} {
		assert.NotEmpty(t, u.read(file))
	}
	assert.Contains(t, u.read("THIRD_PARTY_NOTICES.txt"), "==== github.com/getsops/sops/v3@")
	assert.NotContains(t, u.read("THIRD_PARTY_NOTICES.txt"), "k8s.io/client-go", "the Helm SDK is for tests only")
	assert.Equal(t, "tfsecrets version 1.2.3\n", u.run("./tfsecrets", "--version").Out)
	if binary, err := elf.Open(filepath.Join(u.Dir, "tfsecrets")); err == nil {
		defer binary.Close()
		assert.Nil(t, binary.Section(".interp"), "it is not static")
	}
	u.runsBothHalves("./tfsecrets")
}

func TestInstallFromAClone(t *testing.T) {
	t.Parallel()
	needCheckout(t)
	u, _ := cloudUser(t)
	u.run("git", "clone", "--quiet", "file://"+theLab.Repo, filepath.Join(u.Home, "clone"))
	goTool(t, filepath.Join(u.Home, "clone"), []string{"GOBIN=" + u.Dir}, "install", ".")
	u.runsBothHalves("./tfsecrets")
}

// The addresses come from the README, with a local clone in place of the host.
func TestModulesFromAGitAddress(t *testing.T) {
	t.Parallel()
	needCheckout(t)
	host := newUser(t)
	host.run("git", "clone", "--quiet", "--bare", "file://"+theLab.Repo, "tfsecrets.git")
	readme := repoFile(t, "README.md")
	useGit := func(u *user, module string) {
		address := regexp.MustCompile(`git::https://[^/]+(/\S+//modules/` + module + `\?ref=([\w.]+))`).FindStringSubmatch(readme)
		require.NotNil(u.t, address)
		assert.Contains(u.t, repoFile(u.t, "Makefile"), "VERSION ?= "+strings.TrimPrefix(address[2], "v")+"\n")
		u.run("git", "-C", filepath.Join(host.Dir, "tfsecrets.git"), "tag", "--force", address[2])
		u.editMain("../../../modules/"+module, "git::file://"+host.Dir+address[1])
	}
	t.Run("helm-release", func(t *testing.T) {
		u, secret := clusterUser(t)
		need(t, "terraform")
		useGit(u.enter("helm-release"), "helm-release")
		u.tf(0, "terraform", "init")
		u.tf(0, "terraform", "apply")
		assertRunner(t, secret("runner"), exampleToken)
	})
	t.Run("gcp-secrets", func(t *testing.T) {
		u, _ := cloudUser(t)
		need(t, "tofu")
		useGit(u.enter("cloud-run-local-exec"), "gcp-secrets")
		u.encrypt("secrets.yaml", "api-key: from-git\n")
		u.tf(0, "tofu", "init")
		u.tf(0, "tofu", "apply")
		assert.Equal(t, "unchanged", u.result("push", "--file", "secrets.yaml")["api-key"])
	})
}

func TestGitHubRecipePassesActionlint(t *testing.T) {
	t.Parallel()
	need(t, "actionlint")
	recipe := regexp.MustCompile("(?s)## GitHub Actions.*?```yaml\n(.*?)```").FindStringSubmatch(repoFile(t, "docs/pipelines.md"))
	require.NotNil(t, recipe)
	u := newUser(t)
	u.run("actionlint", u.write("deploy.yml", recipe[1]))
	u.exits(1, "actionlint", u.write("broken.yml", strings.Replace(recipe[1], "runs-on", "runs_on", 1)))
}

func repoFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(theLab.Repo, name))
	require.NoError(t, err)
	return string(text)
}

func needCheckout(t *testing.T) {
	t.Helper()
	need(t, "git")
	if _, err := os.Stat(filepath.Join(theLab.Repo, ".git")); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs a git checkout")
	}
}
