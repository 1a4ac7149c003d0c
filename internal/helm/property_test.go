package helm

import (
	"context"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/getsops/sops/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
	helm3 "helm.sh/helm/v3/pkg/strvals"
	helm2 "k8s.io/helm/pkg/strvals"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/source"
	"tfsecrets/tests/sopsfile"
)

type table = map[string]any

// parsers are Helm's own, by entry type: provider 2 links Helm 3's, and provider 3 Helm 2's.
var parsers = map[int]map[string]func(string, table) error{
	2: {typeAuto: helm3.ParseInto, typeString: helm3.ParseIntoString},
	3: {typeAuto: helm2.ParseInto, typeString: helm2.ParseIntoString},
}

// received takes an output through Terraform's normalisation and a provider.
func received(t require.TestingT, out *Output, provider int, into table) table {
	var entries []Entry
	require.NoError(t, json.Unmarshal([]byte(norm.NFC.String(out.EntriesJSON())), &entries))
	if provider == 2 {
		slices.Reverse(entries) // it keeps no order
	}
	for _, e := range entries {
		require.NoError(t, parsers[provider][e.Type](norm.NFC.String(e.Name)+"="+norm.NFC.String(e.Value), into))
	}
	return into
}

func valuesOf(t require.TestingT, out *Output) (values table) {
	text, err := out.ValuesJSON()
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal([]byte(norm.NFC.String(text)), &values, func(d *json.Decoder) *json.Decoder {
		d.UseNumber()
		return d
	}))
	return values
}

func mergeTables(base, over table) table {
	out := maps.Clone(base)
	for key, value := range over {
		inner, isTable := value.(table)
		if below, ok := out[key].(table); ok && isTable {
			value = mergeTables(below, inner)
		}
		out[key] = value
	}
	return out
}

// requireArrived allows a number to arrive as its text only with a warning.
func requireArrived(t require.TestingT, want, got any, path decrypt.Path, warnings []string) {
	switch want := want.(type) {
	case table:
		require.IsType(t, want, got, path)
		require.Len(t, got, len(want), path)
		for key := range want {
			require.Contains(t, got, key, path)
			requireArrived(t, want[key], got.(table)[key], append(path, key), warnings)
		}
	case []any:
		require.IsType(t, want, got, path)
		require.Len(t, got, len(want), path)
		for i := range want {
			requireArrived(t, want[i], got.([]any)[i], append(path, strconv.Itoa(i)), warnings)
		}
	case int:
		require.Contains(t, []any{int64(want), json.Number(strconv.Itoa(want))}, got, path)
	case float64:
		switch got := got.(type) {
		case string:
			require.Equal(t, strconv.FormatFloat(want, 'f', -1, 64), got)
			require.True(t, want != math.Trunc(want) || math.Abs(want) > 1<<53)
			require.True(t, slices.ContainsFunc(warnings, func(w string) bool { return strings.HasPrefix(w, path.Label()+" is a number") }))
		case json.Number:
			f, err := got.Float64()
			require.NoError(t, err)
			require.Equal(t, want, f)
		default:
			require.Equal(t, int64(want), got, path)
		}
	default:
		require.Equal(t, want, got, path)
	}
}

// mask does what the provider does before it prints a release's values.
func mask(values table, name string) {
	keys := strings.Split(name, ".")
	for _, key := range keys[:len(keys)-1] {
		if values, _ = values[key].(table); values == nil {
			return
		}
	}
	values[keys[len(keys)-1]] = masked{}
}

type masked struct{}

func requireHidden(t require.TestingT, doc *decrypt.Node, printed any, path decrypt.Path) {
	if printed == (masked{}) || !source.HoldsSecret(doc) {
		return
	}
	require.Equal(t, decrypt.Map, doc.Kind, "%s would be printed", path)
	for i, key := range doc.Keys {
		requireHidden(t, doc.Items[i], printed.(table)[key], append(path, key))
	}
}

func TestEachDocumentArrivesOrIsRefused(t *testing.T) {
	key := sopsfile.NewKey()
	keyring := decrypt.NewKeyring(decrypt.Identity{AgeKeyFile: key.Save(t.TempDir())})
	const documents = 5000
	arrived := map[string]int{}
	sopsfile.Check(t, documents, func(t *rapid.T) {
		tree := sopsfile.Document().Draw(t, "document")
		want := sopsfile.Plain(tree)
		file := decrypt.File{Data: key.EncryptTree("yaml", sops.TreeBranches{tree}, sops.Metadata{UnencryptedSuffix: sops.DefaultUnencryptedSuffix})}
		doc, err := keyring.Open(context.Background(), file)
		require.NoError(t, err)
		split := func(name string, r Release) *Output {
			out, err := r.Split()
			if err == nil {
				_, err = out.ValuesJSON()
			}
			for _, refusal := range fault.All(err) {
				require.NotContains(t, refusal.Cause, "unexpected failure")
				require.NotEmpty(t, refusal.Next)
				return nil
			}
			for _, leaf := range out.Values.Leaves() {
				require.False(t, source.IsSecret(leaf), "a secret is in values")
			}
			arrived[name]++
			return out
		}

		for name, unmasked := range map[string]bool{"masked": false, "unmasked": true} {
			out := split(name, Release{Route: SetSensitive, Doc: doc.Roots[0], AllowUnmasked: unmasked})
			for provider := 2; out != nil && provider <= 3; provider++ {
				got := received(t, out, provider, valuesOf(t, out))
				requireArrived(t, want, got, nil, out.Warnings)
				if !unmasked {
					for _, e := range out.Entries {
						mask(got, e.Name)
					}
					requireHidden(t, doc.Roots[0], got, nil)
				}
			}
		}

		keyless, err := decrypt.Inspect(file)
		require.NoError(t, err)
		sealed, entries := split("sealed", Release{Route: Sealed, Doc: keyless.Roots[0]}), split("set_wo", Release{Route: SetWO, Doc: doc.Roots[0]})
		if sealed != nil && entries != nil {
			requireArrived(t, want, mergeTables(valuesOf(t, sealed), received(t, entries, 3, table{})), nil, entries.Warnings)
		}
	})
	t.Log(arrived)
	for name, count := range arrived {
		assert.Greater(t, count, documents/2, "%s refuses too much for the test to mean anything", name)
	}
}

// FuzzEntry sends any key and text through both parsers, inside a list and out.
func FuzzEntry(f *testing.F) {
	f.Add("a.b", `{x,y\`)
	f.Add("k[0]=", "null")
	f.Fuzz(func(t *testing.T, key, text string) {
		secret := nest(decrypt.Path{key}, &decrypt.Node{Kind: decrypt.String, Text: text, Ciphertext: "x"})
		doc := nest(decrypt.Path{"m"}, secret)
		doc.Add("l", &decrypt.Node{Kind: decrypt.List, Items: []*decrypt.Node{secret, {Kind: decrypt.Bool, Text: "true"}}})
		out, err := Release{Route: SetSensitive, Doc: doc, AllowUnmasked: true}.Split()
		if err != nil {
			require.Regexp(t, "empty key|Terraform would alter", err.Error())
			return
		}
		if _, err := out.ValuesJSON(); err != nil {
			require.ErrorContains(t, err, "longer than YAML allows")
			return
		}
		for provider := range parsers {
			require.Equal(t, table{"m": table{key: text}, "l": []any{table{key: text}, true}}, received(t, out, provider, valuesOf(t, out)))
		}
	})
}

func TestLimitsAreTheParsers(t *testing.T) {
	secret := &decrypt.Node{Kind: decrypt.String, Text: "x", Ciphertext: "x"}
	deep := func(dots int) *decrypt.Node { return nest(slices.Repeat(decrypt.Path{"a"}, dots+1), secret) }
	out, err := Release{Route: SetSensitive, Doc: deep(maxDots)}.Split()
	require.NoError(t, err)
	received(t, out, 2, table{})
	assert.Equal(t, []int{maxDots, maxIndex}, []int{helm3.MaxNestedNameLevel, helm3.MaxIndex})

	long := nest(decrypt.Path{"l"}, &decrypt.Node{Kind: decrypt.List, Items: slices.Repeat([]*decrypt.Node{secret}, maxIndex+2)})
	for _, doc := range []*decrypt.Node{deep(maxDots + 1), long} {
		_, err = Release{Route: SetSensitive, Doc: doc}.Split()
		require.ErrorContains(t, err, "past Helm's limits")
	}
}
