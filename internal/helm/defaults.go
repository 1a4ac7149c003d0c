package helm

import (
	"slices"

	"tfsecrets/decrypt"
	"tfsecrets/internal/chart"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/source"
)

// Defaults is a chart's own values file, and where Helm puts it.
type Defaults struct {
	// Doc is the part of the file that no chart above overrides.
	Doc *decrypt.Node

	mount decrypt.Path
	first *decrypt.Node // Helm 3 reads only the file's first document
}

// newDefaults describes a file whose chart sits at mount. above has the paths
// that the values of the charts above it set.
func newDefaults(mount decrypt.Path, roots []*decrypt.Node, above *decrypt.Node) Defaults {
	doc := without(Nest(mount, decrypt.Merge(roots...)), above)
	for range mount {
		doc = decrypt.Merge(doc.Items...) // steps into its only key, if that is left
	}
	return Defaults{Doc: doc, mount: mount, first: roots[0]}
}

// placeDefaults handles the values.yaml files that Helm reads by itself. A
// subchart's goes under its name, and yields to the values of the charts above.
func (r *Release) placeDefaults(opened *source.Opened, prefix decrypt.Path) error {
	files := opened.Files
	for i, f := range files {
		if f.Owner == nil {
			continue
		}
		above, err := valuesAbove(opened.Chart, f.Owner)
		if err != nil {
			return err
		}
		var placed []*decrypt.Node
		for _, mount := range f.Owner.Mounts() {
			defaults := newDefaults(mount, f.Roots, above)
			r.Defaults = append(r.Defaults, defaults)
			switch {
			case prefix == nil && !opened.Source.Narrowed() && opened.Source.Files.Names == nil:
				placed = append(placed, Nest(mount, defaults.Doc))
			case slices.Equal(prefix, mount):
				placed = append(placed, defaults.Doc)
			}
		}
		if placed != nil {
			files[i].Roots = placed
		}
	}
	for _, each := range opened.Chart.All() {
		if !slices.ContainsFunc(files, func(f source.File) bool { return f.Owner == each }) && each.Encrypted(chart.Values) {
			r.Warnings = append(r.Warnings,
				each.Path(chart.Values)+" is encrypted too, and reaches the chart as ciphertext unless it is listed in file")
		}
	}
	return nil
}

// valuesAbove returns the paths that a subchart's parents set.
func valuesAbove(top, sub *chart.Chart) (*decrypt.Node, error) {
	var shapes []*decrypt.Node
	for parent := sub.Parent(); parent != nil; parent = parent.Parent() {
		member, err := top.Read(parent.Path(chart.Values))
		if err != nil {
			continue // a chart need not have one
		}
		shape, err := Shape(member.Data)
		if err != nil {
			return nil, fault.New("the chart's %s is not a YAML map", parent.Path(chart.Values)).Hint("check it with `helm lint`")
		}
		for _, mount := range parent.Mounts() {
			shapes = append(shapes, Nest(mount, shape))
		}
	}
	return decrypt.Merge(shapes...), nil
}
