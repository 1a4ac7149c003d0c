package lab

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// ReleaseCommit is release 0.1.0, whose users must not be broken.
const ReleaseCommit = "57415d1"

// HasRelease reports whether the checkout's history has the release.
func (l *Lab) HasRelease() bool {
	return exec.Command("git", "-C", l.Repo, "cat-file", "-e", ReleaseCommit+"^{commit}").Run() == nil
}

func (l *Lab) buildRelease() (string, error) {
	dir := filepath.Join(l.Dir, "release")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	build := exec.Command("sh", "-ec", `git -C "$1" archive "$2" | tar -x; go build -o tfsecrets .`, "sh", l.Repo, ReleaseCommit)
	build.Dir = dir
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the release: %w\n%s", err, out)
	}
	return dir, nil
}
