package helm

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"pgregory.net/rapid"

	"tfsecrets/decrypt"
	"tfsecrets/internal/chart"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/source"
	"tfsecrets/tests/sopsfile"
)

// chartTree draws a chart with subcharts, and writes it twice: as it is, and with some values.yaml encrypted.
type chartTree struct {
	t      *rapid.T
	root   string
	key    sopsfile.Key
	values int // each value is another number, so that one in the wrong place shows
}

// chance scatters what rapid draws, which is mostly small numbers.
func (c *chartTree) chance(percent int) bool {
	return (rapid.IntRange(0, 99).Draw(c.t, "chance")*37+99)%100 < percent
}

func (c *chartTree) oneOf(words ...string) string { return rapid.SampledFrom(words).Draw(c.t, "word") }

// document writes a YAML map. Keys that name a subchart always hold a map, as Helm demands.
func (c *chartTree) document(depth int, subcharts ...string) string {
	var items []string
	keys := append([]string{"a", "b", "c", "exports", "global"}, subcharts...)
	for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom(keys), 1, 4, rapid.ID).Draw(c.t, "keys") {
		c.values++
		switch table := len(key) > 1; {
		case depth > 0 && (table || c.chance(40)):
			items = append(items, key+": "+c.document(depth-1))
		case table:
		case c.chance(15):
			items = append(items, fmt.Sprintf("%s: [v%d]", key, c.values))
		default:
			items = append(items, fmt.Sprintf("%s: v%d", key, c.values))
		}
	}
	if depth == 1 && c.chance(10) {
		at := rapid.IntRange(0, len(items)).Draw(c.t, "merge key")
		items = slices.Insert(items, at, "<<: "+c.document(0))
	}
	return "{" + strings.Join(items, ", ") + "}"
}

func (c *chartTree) write(path, plain, sealed string) {
	c.t.Logf("%s: %s", path, plain)
	for twin, text := range map[string]string{"plain": plain, "sealed": sealed} {
		full := filepath.Join(c.root, twin, path)
		require.NoError(c.t, os.MkdirAll(filepath.Dir(full), 0o700))
		require.NoError(c.t, os.WriteFile(full, []byte(text), 0o600))
	}
}

// chart returns the names that its subcharts may have in its values.
func (c *chartTree) chart(dir, name, version string, depth int) (names []string) {
	var requirements []string
	for i := range rapid.IntRange(0, depth).Draw(c.t, "subcharts") {
		sub, subVersion := c.oneOf("db", "db", "cache"), fmt.Sprintf("%d.0.0", i+1)
		c.chart(fmt.Sprintf("%s/charts/s%d", dir, i), sub, subVersion, depth-1)
		names = append(names, sub)
		for range rapid.SampledFrom([]int{1, 1, 1, 0, 2}).Draw(c.t, "requirements") {
			requirement := fmt.Sprintf("name: %s, version: %q", sub, c.oneOf(subVersion, subVersion, "^"+subVersion, "*", "9.0.0"))
			if c.chance(15) {
				requirement += fmt.Sprintf(", alias: off%d, %s", len(requirements), c.oneOf("tags: [extras]", "condition: extras"))
			} else if c.chance(70) {
				names = append(names, fmt.Sprint("alias", len(requirements)))
				requirement += ", alias: " + names[len(names)-1]
			}
			if c.chance(50) {
				pair := fmt.Sprintf("{child: %s, parent: %s}", c.oneOf("a", "b", "exports", "exports.a", "c.a"), c.oneOf(".", "a", "b.c", "global", "new"))
				requirement += ", import-values: [" + c.oneOf(pair, pair, "a", "a, "+pair) + "]"
			}
			requirements = append(requirements, "{"+requirement+"}")
		}
	}
	metadata := fmt.Sprintf("apiVersion: v1\nname: %s\nversion: %s\n", name, version)
	if dependencies := "dependencies: [" + strings.Join(requirements, ", ") + "]\n"; requirements != nil && c.chance(30) {
		c.write(dir+"/requirements.yaml", dependencies, dependencies)
	} else if requirements != nil {
		metadata += dependencies
	}
	c.write(dir+"/Chart.yaml", metadata, metadata)
	plain := c.document(2, names...)
	sealed := plain
	if c.chance(70) {
		sealed = string(c.key.Encrypt("yaml", plain))
	}
	c.write(dir+"/values.yaml", plain, sealed)
	return names
}

// helmsValues is what Helm's own loader gives the templates.
func helmsValues(dir string, given table) (string, error) {
	loaded, err := loader.Load(dir)
	if err != nil {
		return "", err
	}
	if err := chartutil.ProcessDependenciesWithMerge(loaded, given); err != nil {
		return "", err
	}
	values, err := chartutil.CoalesceValues(loaded, given)
	dropSubchartsThatAreOff(values)
	text, _ := json.Marshal(values)
	return string(text), err
}

// Such a subchart still gets its own secrets, and renders nothing with them.
func dropSubchartsThatAreOff(values table) {
	for key, value := range values {
		if strings.HasPrefix(key, "off") {
			delete(values, key)
		} else if inner, ok := value.(table); ok {
			dropSubchartsThatAreOff(inner)
		}
	}
}

func TestChartsGetWhatHelmWouldGiveThem(t *testing.T) {
	log.SetOutput(io.Discard) // Helm warns of each map that meets a string
	defer log.SetOutput(os.Stderr)
	key, scratch := sopsfile.NewKey(), t.TempDir()
	identity, counts := decrypt.Identity{AgeKeyFile: key.Save(scratch)}, map[string]int{}
	const charts = 1500
	sopsfile.Check(t, charts, func(t *rapid.T) {
		tree := &chartTree{t: t, root: filepath.Join(scratch, "tree"), key: key}
		require.NoError(t, os.RemoveAll(tree.root))
		own := tree.document(2, tree.chart(".", "top", "1.0.0", 2)...)
		own = "{extras: false, tags: {extras: false}, " + own[1:]
		given, err := chartutil.ReadValues([]byte(own))
		require.NoError(t, err)
		want, err := helmsValues(filepath.Join(tree.root, "plain"), given)
		if err != nil {
			return // Helm refuses this chart, plain or not
		}

		sealed := filepath.Join(tree.root, "sealed")
		request := Request{Route: string(SetSensitive), Values: []string{own}}
		request.Source = source.Source{Chart: chart.Reference{Chart: sealed}, ChartDefaults: true, Identity: identity}
		result, err := request.Result(t.Context())
		if err != nil {
			require.Regexp(t, "gives two subcharts the name|uses a subchart twice|is a map in some|import-values merges two maps|can turn off", fault.Of(err).Cause)
			counts["refused"]++
			return
		}
		// Among plain subcharts that is no reason to refuse, but two loads by Helm may then differ.
		opened, err := chart.Open(t.Context(), request.Source.Chart)
		require.NoError(t, err)
		for _, each := range opened.All() {
			if _, err := each.Dependencies(); err != nil {
				counts["not fixed in Helm"]++
				return
			}
		}
		out := &Output{}
		require.NoError(t, json.Unmarshal([]byte(result["set_sensitive"]), &out.Entries))
		given, err = chartutil.ReadValues([]byte(result["values"]))
		require.NoError(t, err)
		got, err := helmsValues(sealed, received(t, out, 3, given))
		require.NoError(t, err)
		require.JSONEq(t, want, got, "values %s\nresult %s", own, result)
		counts["the same"]++
	})
	t.Log(counts)
	assert.Greater(t, counts["the same"], charts/2)
}
