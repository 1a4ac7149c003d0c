package tfimport

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	"tfsecrets/internal/fault"
)

// fixture is a real plan of testdata/root.
func fixture(t *testing.T) *plan {
	t.Helper()
	text, err := os.ReadFile("testdata/plan.json")
	require.NoError(t, err)
	p, err := parsePlan(text)
	require.NoError(t, err)
	return p
}

func (p *plan) at(address string) change {
	return p.changes[slices.IndexFunc(p.changes, func(c change) bool { return c.Address == address })]
}

func (p *plan) secret(name string) candidate {
	c := p.at(secretType + "." + name)
	spec, _ := specOf(c)
	return candidate{change: c, project: c.after.text("project"), id: c.after.text("secret_id"), spec: spec}
}

func newBootstrap() *bootstrap {
	return &bootstrap{tf: &terraform{binary: "terraform", planFile: "plan"}, report: Report{Results: map[string]string{}}}
}

func TestOnlyAKnownFormatIsRead(t *testing.T) {
	for _, text := range []string{`{"format_version":"2.0"}`, `{}`, "[command]terraform show\n{}"} {
		_, err := parsePlan([]byte(text))
		assert.Error(t, err, text)
	}
}

func TestASecretIsCreatedAsItsHCLSays(t *testing.T) {
	spec, err := specOf(fixture(t).secret("full").change)
	require.NoError(t, err)
	assert.JSONEq(t, `{
		"labels": {"team": "a", "goog-terraform-provisioned": "true"}, "annotations": {"note": "b"},
		"ttl": "3600s", "versionDestroyTtl": "86400s", "topics": [{"name": "projects/demo-project/topics/events"}],
		"rotation": {"nextRotationTime": "2040-01-01T00:00:00Z", "rotationPeriod": "86400s"},
		"replication": {"userManaged": {"replicas": [{"location": "us-east1", "customerManagedEncryption":
			{"kmsKeyName": "projects/demo-project/locations/us-east1/keyRings/ring/cryptoKeys/key"}}]}}
	}`, protojson.Format(spec))
}

func TestWhatIsLeftToTerraform(t *testing.T) {
	p := fixture(t)
	why, _ := p.secret("unknown").reasonToLeave("")
	assert.Equal(t, "its secret_id is not known until apply", why)
	why, _ = p.secret("full").reasonToLeave("")
	assert.Empty(t, why)
}

func TestAReplacementNamesTheHCLThatWouldFit(t *testing.T) {
	moved := fixture(t).secret("moved")
	require.True(t, moved.deletes())
	err := fault.Of(newBootstrap().replacementError(moved.change))
	assert.Contains(t, err.Cause, "because of replication")
	assert.Contains(t, err.Next, "user_managed {\n      replicas {\n        location = \"us-east1\"")
}

func TestARenamedSecretIsRefused(t *testing.T) {
	p, b := fixture(t), newBootstrap()
	require.ErrorContains(t, b.checkFit(p, p.secret("renamed")), "is in state as "+secretType+".old")
	require.NoError(t, b.checkFit(p, p.secret("full")))
}

func TestWhatOurApplyMayDo(t *testing.T) {
	p := fixture(t)
	fits := p.secret("fits")
	for address, want := range map[string]string{
		"google_project_service.api": "",
		"terraform_data.name":        "create terraform_data.name and run its provisioner",
		secretType + ".old":          "delete " + secretType + ".old",
		secretType + ".full":         "create " + secretType + ".full",
		secretType + ".moved":        "import " + secretType + ".moved",
	} {
		narrow := &plan{root: p.root, changes: []change{fits.change, p.at(address)}}
		assert.Equal(t, want, beyondImports(narrow, []candidate{fits}))
	}
	fits.after["version_destroy_ttl"] = "86400s"
	assert.Equal(t, "change version_destroy_ttl of "+fits.Address, beyondImports(&plan{root: p.root, changes: []change{fits.change}}, []candidate{fits}))
}

func TestTargetsStopAtARepeatedModule(t *testing.T) {
	p := fixture(t)
	assert.Contains(t, targetsIn(p.root, "", nil), "module.team."+secretType+".app")
	// The plan does not show a for_each that is a function of constants.
	targets := targetsIn(p.root, "", &plan{})
	assert.Subset(t, targets, []string{"google_project_service.api", secretType + ".full", "module.team"})
	assert.NotContains(t, targets, "terraform_data.name")
}

func TestAVersionsParentIsFoundByReferenceAndKey(t *testing.T) {
	p := fixture(t)
	version := p.at(`module.team["a"].` + versionType + `.v["y"]`)
	secrets := slices.DeleteFunc(slices.Clone(p.changes), func(c change) bool { return !c.is(secretType) })
	parents := likelyParents(version, p.configOf(version), secrets)
	require.Len(t, parents, 1)
	assert.Equal(t, `module.team["a"].`+secretType+`.app["y"]`, parents[0].Address)
}
