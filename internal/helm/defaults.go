package helm

import (
	"cmp"
	"slices"

	"tfsecrets/decrypt"
	"tfsecrets/internal/chart"
	"tfsecrets/internal/source"
)

// Helm reads each chart's values.yaml by itself, also an encrypted one. To
// replace that ciphertext, each decrypted value has to be sent to every path at
// which Helm would end up with it, and to no other.

// Defaults is what Helm takes from one encrypted values.yaml, at the paths of the release's values.
type Defaults struct {
	// Doc has the values that nothing outranks.
	Doc *decrypt.Node

	first    *decrypt.Node // the part of Doc from the file's first document, which is all that Helm 3 reads
	metadata *decrypt.Node // a null wherever the file's sops key ends up
}

// placeDefaults fills in r.Defaults with what the values above leave of them. It puts
// those that the user listed in the place of their files, and returns the rest.
func (r *Release) placeDefaults(top *chart.Chart, opened *source.Opened, prefix decrypt.Path, above *decrypt.Node) (*decrypt.Node, error) {
	decrypted := map[*chart.Chart][]*decrypt.Node{}
	for _, f := range slices.Concat(opened.Files, opened.Defaults) {
		if f.Owner != nil {
			decrypted[f.Owner] = f.Roots
		}
	}
	for _, each := range top.All() {
		if decrypted[each] == nil && each.Encrypted(chart.Values) {
			r.Warnings = append(r.Warnings,
				each.Path(chart.Values)+" is encrypted too, and reaches the chart as ciphertext unless it is listed in file")
		}
	}
	byChart, err := r.findDefaults(top, decrypted, decrypt.Merge(above, r.Overrides))
	if err != nil {
		return nil, err
	}
	var unlisted []*decrypt.Node
	for _, f := range opened.Defaults {
		r.Defaults, unlisted = append(r.Defaults, byChart[f.Owner]), append(unlisted, byChart[f.Owner].Doc)
	}
	whole := prefix == nil && !opened.Source.Narrowed() && opened.Source.Files.Names == nil
	for i, f := range opened.Files {
		if f.Owner == nil {
			continue
		}
		r.Defaults = append(r.Defaults, byChart[f.Owner])
		doc := byChart[f.Owner].Doc
		if whole {
			opened.Files[i].Roots = []*decrypt.Node{doc}
		} else if slices.ContainsFunc(f.Owner.Mounts(), func(mount decrypt.Path) bool { return slices.Equal(mount, prefix) }) {
			opened.Files[i].Roots = []*decrypt.Node{cmp.Or(at(doc, prefix), &decrypt.Node{Kind: decrypt.Map})}
		}
	}
	return decrypt.Merge(unlisted...), nil
}

// origin says where a value of an encrypted values.yaml comes from.
type origin struct {
	chart           *chart.Chart
	position        int // in its file
	first, metadata bool
}

// findDefaults merges all the charts' values as Helm does, and then looks where
// the decrypted ones have ended up. Merging shares nodes, so those are known by address.
func (r *Release) findDefaults(top *chart.Chart, decrypted map[*chart.Chart][]*decrypt.Node, above *decrypt.Node) (map[*chart.Chart]Defaults, error) {
	if len(decrypted) == 0 {
		return nil, nil
	}
	origins, docs := map[*decrypt.Node]origin{}, chartValues{}
	for owner, roots := range decrypted {
		metadata := &decrypt.Node{Kind: decrypt.Null}
		origins[metadata] = origin{chart: owner, metadata: true}
		for i, root := range roots {
			eachValue(root, nil, func(_ decrypt.Path, value *decrypt.Node) {
				origins[value] = origin{chart: owner, position: len(origins), first: i == 0}
			})
		}
		docs[owner] = decrypt.Merge(append(slices.Clone(roots), nest(decrypt.Path{"sops"}, metadata))...)
	}
	if _, err := docs.prepare(top); err != nil {
		return nil, err
	}
	for c, doc := range docs {
		r.globals = append(r.globals, globalsIn(c, doc)...)
	}
	type placed struct {
		origin
		value *decrypt.Node // nested under its path
	}
	var found []placed
	eachValue(docs.under(above, top), nil, func(path decrypt.Path, value *decrypt.Node) {
		if from, ok := origins[value]; ok {
			found = append(found, placed{from, nest(path, value)})
		}
	})
	// The entries keep the file's order, so that a plan shows no change where there is none.
	slices.SortStableFunc(found, func(a, b placed) int { return a.position - b.position })
	all, first, metadata := map[*chart.Chart][]*decrypt.Node{}, map[*chart.Chart][]*decrypt.Node{}, map[*chart.Chart][]*decrypt.Node{}
	for _, p := range found {
		if p.metadata {
			metadata[p.chart] = append(metadata[p.chart], p.value)
			continue
		}
		if all[p.chart] = append(all[p.chart], p.value); p.first {
			first[p.chart] = append(first[p.chart], p.value)
		}
	}
	byChart := map[*chart.Chart]Defaults{}
	for c := range decrypted {
		byChart[c] = Defaults{decrypt.Merge(all[c]...), decrypt.Merge(first[c]...), decrypt.Merge(metadata[c]...)}
	}
	return byChart, nil
}

// eachValue visits what merging takes whole: everything but a map with keys.
func eachValue(n *decrypt.Node, path decrypt.Path, visit func(decrypt.Path, *decrypt.Node)) {
	if len(n.Keys) == 0 && len(path) > 0 {
		visit(path, n)
	}
	for i, key := range n.Keys {
		eachValue(n.Items[i], append(path, key), visit)
	}
}
