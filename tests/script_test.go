package tests

import (
	"errors"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"tfsecrets/tests/localgcp"
)

func TestScripts(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata/script", func(env *testscript.Env) error {
		env.Setenv("SOPS_AGE_KEY_FILE", key.Save(env.WorkDir))
		return nil
	})
}

// runScripts runs a folder's transcripts, which have these commands too:
//
//	encrypt FORMAT FILE...  encrypts in place, to the key in SOPS_AGE_KEY_FILE
//	fails STATUS ARG...     runs tfsecrets, and wants that status, a hint and no result
//	prints JSON ARG...      runs tfsecrets, and wants exactly that result
//	person ID FILE          adds the file as a version, as someone does in the console
//	served ID FILE          wants the secret's latest version to equal the file
func runScripts(t *testing.T, dir string, setup func(*testscript.Env) error) {
	t.Helper()
	type cloudKey struct{}
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			cloud := localgcp.New()
			server := httptest.NewServer(cloud)
			env.Defer(server.Close)
			env.Values[cloudKey{}] = cloud
			env.Vars = append(append(env.Vars, theLab.Env(env.WorkDir)...), localgcp.Env(server.URL)...)
			return setup(env)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"encrypt": func(ts *testscript.TestScript, _ bool, args []string) {
				for _, name := range args[1:] {
					ts.Check(os.WriteFile(ts.MkAbs(name), key.Encrypt(args[0], ts.ReadFile(name)), 0o600))
				}
			},
			"fails": func(ts *testscript.TestScript, _ bool, args []string) {
				exit, ok := errors.AsType[*exec.ExitError](ts.Exec("tfsecrets", args[1:]...))
				if !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
					ts.Fatalf("want exit status %s, got %v", args[0], exit)
				}
				if (ts.ReadFile("stdout") != "") != (args[0] == "3") || !strings.Contains(ts.ReadFile("stderr"), "tfsecrets: hint: ") {
					ts.Fatalf("want a hint, and a result only with status 3")
				}
			},
			"prints": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec("tfsecrets", args[1:]...); err != nil || ts.ReadFile("stdout") != args[0]+"\n" {
					ts.Fatalf("want %s (%v)", args[0], err)
				}
			},
			"person": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Value(cloudKey{}).(*localgcp.Cloud).Add(args[0], ts.ReadFile(args[1]))
			},
			"served": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := ts.Value(cloudKey{}).(*localgcp.Cloud).Served(args[0]); got != ts.ReadFile(args[1]) {
					ts.Fatalf("%s holds %q", args[0], got)
				}
			},
		},
	})
}
