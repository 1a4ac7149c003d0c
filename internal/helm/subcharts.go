package helm

import (
	"cmp"
	"maps"
	"slices"

	"tfsecrets/decrypt"
	"tfsecrets/internal/chart"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/source"
)

// chartValues has each chart's defaults. It starts with the decrypted files, and prepare completes it.
type chartValues map[*chart.Chart]*decrypt.Node

// prepare gives a chart and all below it the defaults that Helm has after import-values.
// It reports whether any of them is encrypted.
func (v chartValues) prepare(c *chart.Chart) (encrypted bool, err error) {
	dependencies, unclear := c.Dependencies()
	prepared := map[*chart.Chart]bool{}
	for _, d := range dependencies {
		if prepared[d.Chart] {
			continue // it has several aliases
		}
		below, err := v.prepare(d.Chart)
		if err != nil {
			return false, err
		}
		prepared[d.Chart], encrypted = true, encrypted || below
	}
	if encrypted && unclear != nil {
		return false, unclear
	}
	if encrypted = encrypted || v[c] != nil; v[c] == nil {
		if v[c], err = source.PlainValues(c.Own(chart.Values)); err != nil {
			return false, fault.New("the chart's %s is not a YAML map", c.Path(chart.Values)).Hint("check it with `helm lint`")
		}
	}
	if c.ListsDependencies() {
		merged := v.under(&decrypt.Node{Kind: decrypt.Map}, c)
		imported, err := importValues(c, merged)
		if err != nil {
			return false, fault.In(c.Path("Chart.yaml"), err)
		}
		v[c] = decrypt.Merge(imported, merged)
	}
	return encrypted, nil
}

// under fills in a chart's defaults, and then its subcharts', where values leave room.
// Globals stay where they were written, since Helm passes them down by itself.
func (v chartValues) under(values *decrypt.Node, c *chart.Chart) *decrypt.Node {
	layers := []*decrypt.Node{decrypt.Merge(v[c], values)}
	if layers[0].Kind != decrypt.Map {
		return values // Helm reports that
	}
	has := byKey(layers[0])
	dependencies, _ := c.Dependencies() // prepare has dealt with the error
	for _, d := range dependencies {
		layers = append(layers, nest(decrypt.Path{d.Name}, v.under(cmp.Or(has[d.Name], &decrypt.Node{Kind: decrypt.Map}), d.Chart)))
	}
	return decrypt.Merge(layers...)
}

// importValues applies import-values, of which the first wins.
func importValues(c *chart.Chart, merged *decrypt.Node) (*decrypt.Node, error) {
	const remedy = "keep the chart's values.yaml files plain, and give the secrets in a file of their own"
	imported, uncertain := &decrypt.Node{Kind: decrypt.Map}, &decrypt.Node{Kind: decrypt.Map}
	var targets []decrypt.Path
	for _, i := range c.Imports() {
		if slices.Contains(i.Child, "global") || c.HasSubchartAt(i.Child) {
			return nil, fault.New("import-values takes %s, which holds globals, so it is not known where the secrets would go", i.Child.Label()).
				Hint(remedy)
		}
		table := at(merged, i.Child)
		if table == nil || table.Kind != decrypt.Map {
			continue // Helm only warns
		}
		table = nest(i.Parent, table)
		// Helm imports nothing from a subchart that is off, and values that we never see can turn it off.
		if c.MayBeOff(i.Child) {
			uncertain = decrypt.Merge(table, uncertain)
		}
		if hidesSecret(uncertain, table) {
			return nil, fault.New("where the secrets of %s go depends on import-values from a subchart that a condition or tag can turn off", i.Child.Label()).
				Hint(remedy)
		}
		if joinsTables(table, imported, nil, targets) {
			return nil, fault.New("import-values merges two maps into one, and Helm then copies the secrets of %s back into the other", i.Child.Label()).
				Hint("import each map to a key of its own, or " + remedy)
		}
		imported, targets = decrypt.Merge(table, imported), append(targets, i.Parent)
	}
	return imported, nil
}

// hidesSecret reports whether over sets a path at which under has a secret.
func hidesSecret(over, under *decrypt.Node) bool {
	if over.Kind != decrypt.Map || under.Kind != decrypt.Map {
		return holdsCiphertext(under)
	}
	has := byKey(over)
	for i, key := range under.Keys {
		if has[key] != nil && hidesSecret(has[key], under.Items[i]) {
			return true
		}
	}
	return false
}

// joinsTables reports whether later adds a secret to a map that an earlier import
// brought. Helm does not copy that map, so it would change in its subchart too.
func joinsTables(later, earlier *decrypt.Node, path decrypt.Path, targets []decrypt.Path) bool {
	within := func(target decrypt.Path) bool {
		return len(path) >= len(target) && slices.Equal(path[:len(target)], target)
	}
	brought, has := len(path) > 0 && slices.ContainsFunc(targets, within), byKey(earlier)
	for i, key := range later.Keys {
		item, other := later.Items[i], has[key]
		if other == nil && brought && holdsCiphertext(item) {
			return true
		}
		if other != nil && other.Kind == decrypt.Map && joinsTables(item, other, append(path, key), targets) {
			return true
		}
	}
	return false
}

// globalsIn returns the global map of the chart and of each subchart, from values that start at the chart.
func globalsIn(c *chart.Chart, values *decrypt.Node) (globals []*decrypt.Node) {
	has := byKey(values)
	if has["global"] != nil {
		globals = append(globals, has["global"])
	}
	dependencies, _ := c.Dependencies() // prepare has dealt with the error
	for _, d := range dependencies {
		globals = append(globals, globalsIn(d.Chart, has[d.Name])...)
	}
	return globals
}

// checkGlobals refuses a secret global that is a map in one place and not in another.
// Which of them Helm then keeps depends on whether it came as a default, and we cannot send one.
func checkGlobals(values []*decrypt.Node, path decrypt.Path) error {
	below, isMap := map[string][]*decrypt.Node{}, map[bool]bool{}
	for _, n := range values {
		if n.Kind != decrypt.Null {
			isMap[n.Kind == decrypt.Map] = true
		}
		for i, key := range n.Keys {
			below[key] = append(below[key], n.Items[i])
		}
	}
	if len(isMap) == 2 && slices.ContainsFunc(values, source.HoldsSecret) {
		return fault.New("%s holds a secret, and is a map in some of the charts' or the release's values but not in others", path.Label()).
			Hint("give it the same shape everywhere")
	}
	for _, key := range slices.Sorted(maps.Keys(below)) {
		if err := checkGlobals(below[key], append(path, key)); err != nil {
			return err
		}
	}
	return nil
}
