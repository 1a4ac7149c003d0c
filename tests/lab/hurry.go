package lab

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Hurry puts a small script in front of Terraform, OpenTofu and each provider. The tests start them thousands of
// times, and most of each start goes into collecting garbage and into the checksum of a provider's large file.
// The programs themselves stay the real ones. The benchmark does not use this, since users do not have it.
func (l *Lab) Hurry() error {
	var failures []error
	providers, _ := filepath.Glob(filepath.Join(l.Dir, "mirror", "*", "hashicorp", "*", "*", "*", "terraform-provider-*"))
	for _, link := range providers {
		program, err := os.Readlink(link)
		failures = append(failures, err, os.Remove(link), writeStarter(link, program))
	}
	for _, tool := range []string{"terraform", "tofu"} {
		if program := l.Find(tool); program != "" {
			failures = append(failures, writeStarter(filepath.Join(filepath.Dir(l.Program()), tool), program))
		}
	}
	return errors.Join(failures...)
}

func writeStarter(path, program string) error {
	const script = "#!/bin/sh\nGOGC=400 GOMAXPROCS=1 TF_DISABLE_PLUGIN_TLS=1 exec '%s' \"$@\"\n"
	return os.WriteFile(path, fmt.Appendf(nil, script, strings.ReplaceAll(program, "'", `'\''`)), 0o700)
}
