package tfimport

import (
	"os"
	"path/filepath"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachCommandGetsTheUsersFlagsThatSuitIt(t *testing.T) {
	tf := newBootstrap().tf
	tf.variables = []string{"-var=own=1"}
	t.Setenv("TF_CLI_ARGS", "-no-color")
	t.Setenv("TF_CLI_ARGS_plan", `-var 'a=b c' -detailed-exitcode -lock=false --var-file=x`)
	t.Setenv("TF_CLI_ARGS_apply", "-var-file=y -parallelism 2 -auto-approve")
	assert.Equal(t, []string{"-lock=false", "-var=a=b c", "--var-file=x", "-var=own=1", "ADDRESS", "ID"}, tf.importCommand("ADDRESS", "ID").args[4:])
	assert.Equal(t, []string{"-parallelism=2", "plan"}, tf.applyCommand().args[4:])

	t.Setenv("TF_CLI_ARGS_plan", "")
	assert.Equal(t, []string{"-target=T", "-var-file=y", "-var=own=1"}, tf.planCommand(true, []string{"T"}, nil).args[6:])
}

func TestAHeadlineEndsAtAQuoteButNotAtAnApostrophe(t *testing.T) {
	assert.Equal(t, "\n  Can't set variables", headlines("", "Error: Can't set variables\n\nSECRET"))
	assert.Equal(t, "\n  bad value ", headlines("", "Error: bad value 'SECRET'"))
}

// initialised returns a folder, below root, that init has given this backend.
func initialised(t *testing.T, root, backend string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Join(root, ".terraform"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(root, ".terraform", "terraform.tfstate"), []byte(`{"backend":`+backend+`}`), 0o600))
	return root
}

func TestPlaces(t *testing.T) {
	place := func(backend string) string { return placeOf(initialised(t, t.TempDir(), backend), "default") }
	const gcs = `{"type":"gcs","config":{"bucket":"b","prefix":"dev"}}`
	// This is stored on users' secrets: the start of the SHA-256 of gcs, default, b and dev, joined by zero bytes.
	assert.Equal(t, "v1:2e43caf7fa079edd1a6e5bec71a69d90", place(gcs))
	assert.NotEqual(t, place(gcs), placeOf(initialised(t, t.TempDir(), gcs), "pr1"))
	for _, c := range [][3]string{ // two spellings of one place, and another place
		{
			`{"type": "pg", "config": {"conn_str": "postgres:///dev?host=/cloudsql/x&password=one"}}`,
			`{"type": "pg", "config": {"conn_str": "postgres:///dev?host=/cloudsql/x&password=two"}}`,
			`{"type": "pg", "config": {"conn_str": "postgres:///prod?host=/cloudsql/x&password=one"}}`,
		},
		{gcs, `{"type":"gcs","config":{"bucket":"b","prefix":"dev/","access_token":"x"}}`, `{"type":"gcs","config":{"bucket":"b","prefix":"prod"}}`},
		{
			`{"type":"http","config":{"address":"https://u:old@h/dev"}}`, `{"type":"http","config":{"address":"https://u:new@h/dev?token=x"}}`,
			`{"type":"http","config":{"address":"https://h/prod"}}`,
		},
		{
			`{"type":"pg","config":{"conn_str":"host=h password=old dbname=dev"}}`, `{"type":"pg","config":{"conn_str":"host=h dbname=dev"}}`,
			`{"type":"pg","config":{"conn_str":"host=h dbname=prod"}}`,
		},
		{`null`, `{"type":"local","config":{"path":"./terraform.tfstate"}}`, `{"type":"local","config":{"path":"prod.tfstate"}}`},
	} {
		assert.Equal(t, place(c[0]), place(c[1]), c[1])
		assert.NotEqual(t, place(c[0]), place(c[2]), c[2])
	}
}

func TestALocalStateIsNamedByItsPathInTheRepository(t *testing.T) {
	inClone := func(folder string, absolute bool) string {
		clone, backend := t.TempDir(), "null"
		require.NoError(t, os.Mkdir(filepath.Join(clone, ".git"), 0o700))
		if absolute {
			backend = `{"type":"local","config":{"path":"` + filepath.ToSlash(filepath.Join(clone, folder, "terraform.tfstate")) + `"}}`
		}
		return placeOf(initialised(t, filepath.Join(clone, folder), backend), "default")
	}
	assert.Equal(t, inClone("dev", false), inClone("dev", true))
	assert.Equal(t, inClone("dev", false), inClone("dev/.terragrunt-cache/hash", false))
	assert.NotEqual(t, inClone("dev", false), inClone("prod", false))
}

func TestImpersonationInTheProviderBlock(t *testing.T) {
	p := fixture(t)
	account := &tfjson.Expression{ExpressionData: &tfjson.ExpressionData{ConstantValue: "a@example.com"}}
	p.providers["google"].Expressions = map[string]*tfjson.Expression{"impersonate_service_account": account}
	for ours, warnings := range map[string]int{"": 1, "b@example.com": 1, "a@example.com": 0} {
		b, said := newBootstrap(), []string{}
		b.Impersonating, b.Warn = ours, func(message string) { said = append(said, message) }
		b.warnOfProviderSettings(p, []candidate{p.secret("full"), p.secret("fits")})
		assert.Len(t, said, warnings, ours)
	}
}
