// Command demo shows both of tfsecrets's jobs, with no cloud account.
package main

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"

	"tfsecrets/tests/lab"
	"tfsecrets/tests/localgcp"
)

func main() {
	l, err := lab.New()
	if err == nil {
		err = errors.Join(helmHalf(l), secretManagerHalf(l), l.Close())
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "demo: %v\n", err)
		os.Exit(1)
	}
}

// stage shows commands as they run. After one fails, the rest do nothing.
type stage struct {
	*lab.Shell
	err error
}

func newStage(l *lab.Lab, title, example string) *stage {
	fmt.Printf("\n== %s (examples/terraform/%s)\n", title, example)
	sh, err := l.Shell()
	if err == nil {
		err = sh.EnterExample(l.Repo, example)
	}
	return &stage{sh, err}
}

// Of Terraform's output, only these lines are shown.
var headline = regexp.MustCompile(`runnerRegistrationToken|^Apply complete|^No changes|successfully initialized`)

func (s *stage) run(stdin, line string, status int) {
	if s.err != nil {
		return
	}
	fmt.Printf("\n$ %s\n", line)
	args := strings.Fields(line)
	r := s.Pipe(stdin, args[0], args[1:]...)
	for text := range strings.Lines(r.Err + r.Out) {
		if args[0] != "terraform" || r.Status != status || headline.MatchString(text) {
			fmt.Print("  ", text)
		}
	}
	if r.Status != status {
		s.err = fmt.Errorf("%s ended with status %d", line, r.Status)
	}
}

// has reports whether the tools are there, and says what is left out if not.
func (s *stage) has(l *lab.Lab, what string, tools ...string) bool {
	why := l.Lacks(tools...)
	if why != "" {
		fmt.Printf("\nLeft out: %s. It %s.\n", what, why)
		if os.Getenv("CI") == "true" {
			s.err = errors.New("nothing may be left out with CI=true")
		}
	}
	return why == "" && s.err == nil
}

func helmHalf(l *lab.Lab) error {
	s := newStage(l, "A sops file into a Helm release", "helm-release")
	fmt.Println("The values are made up, and the key is the throwaway one in examples/.")
	s.run("", "tfsecrets decrypt --file secrets.yaml --pick token=runnerRegistrationToken", 0)
	if !s.has(l, "the release itself", append([]string{"terraform"}, lab.ClusterTools...)...) {
		return s.err
	}
	cluster, err := l.Cluster()
	if err != nil {
		return err
	}
	s.Shell = s.With("TF_VAR_kubeconfig=" + cluster.Kubeconfig)
	s.run("", "terraform init -no-color", 0)
	s.run("", "terraform apply -no-color -auto-approve", 0)
	s.run("", "terraform plan -no-color -detailed-exitcode", 0)
	s.run("", "tfsecrets audit --file secrets.yaml --input terraform.tfstate", 0)
	secret, err := cluster.Secret("tfsecrets-example", "runner")
	fmt.Printf("\nThe state holds no secret, and the Kubernetes API server holds:\n  token       %s\n  cache.json  %s\n", secret.Data["token"], secret.Data["cache.json"])
	return errors.Join(s.err, err)
}

func secretManagerHalf(l *lab.Lab) error {
	s := newStage(l, "Placeholders into Secret Manager", "cloud-run-bootstrap")
	fmt.Println("Google Cloud is a stand-in on loopback.")
	cloud := localgcp.New()
	server := httptest.NewServer(cloud)
	defer server.Close()
	s.Shell = s.With(localgcp.Env(server.URL)...).With("TF_VAR_project=" + localgcp.Project)

	seed := "tfsecrets seed --secret api-key,db-password"
	withTerraform := s.has(l, "the import and the Cloud Run service", "terraform")
	if withTerraform {
		cloud.DisableAPI()
		seed = "./bootstrap.sh " + localgcp.Project
	}
	s.run("", seed, 0)
	if withTerraform {
		s.run("", "terraform apply -no-color -auto-approve", 0)
	}
	s.run("", "tfsecrets status --require set", 3)
	s.run("a real value", "tfsecrets push --secret api-key --value-file -", 0)
	s.run("", seed, 0)
	s.run("", "tfsecrets status", 0)
	fmt.Printf("\nAfter the second run, api-key still holds: %s\n", cloud.Served("api-key"))
	return s.err
}
