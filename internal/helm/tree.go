package helm

import (
	"slices"

	"tfsecrets/decrypt"
	"tfsecrets/internal/source"
)

// nest places n under path.
func nest(path decrypt.Path, n *decrypt.Node) *decrypt.Node {
	for _, key := range slices.Backward(path) {
		n = &decrypt.Node{Kind: decrypt.Map, Keys: []string{key}, Items: []*decrypt.Node{n}}
	}
	return n
}

// without returns the map n less the paths that the map over sets.
func without(n, over *decrypt.Node) *decrypt.Node {
	if over == nil || len(over.Items) == 0 {
		return n
	}
	out, set := &decrypt.Node{Kind: decrypt.Map}, byKey(over)
	for i, key := range n.Keys {
		item, other := n.Items[i], set[key]
		if other == nil {
			out.Add(key, item)
		} else if item.Kind == decrypt.Map && other.Kind == decrypt.Map {
			if rest := without(item, other); len(rest.Items) > 0 {
				out.Add(key, rest)
			}
		}
	}
	return out
}

// at returns the value under a path of keys, or nil.
func at(n *decrypt.Node, path decrypt.Path) *decrypt.Node {
	for _, key := range path {
		i := slices.Index(n.Keys, key)
		if i < 0 {
			return nil
		}
		n = n.Items[i]
	}
	return n
}

func byKey(n *decrypt.Node) map[string]*decrypt.Node {
	if n == nil || len(n.Keys) == 0 {
		return nil
	}
	index := make(map[string]*decrypt.Node, len(n.Keys))
	for i, key := range n.Keys {
		index[key] = n.Items[i]
	}
	return index
}

// holdsCiphertext counts encrypted comments in lists too.
func holdsCiphertext(n *decrypt.Node) bool {
	return n.Ciphertext != "" || slices.ContainsFunc(n.Items, holdsCiphertext)
}

func replaceSecrets(n *decrypt.Node, with func(*decrypt.Node) *decrypt.Node) *decrypt.Node {
	if source.IsSecret(n) {
		return with(n)
	}
	out := &decrypt.Node{Kind: n.Kind, Text: n.Text, Keys: n.Keys}
	for _, item := range n.Items {
		out.Items = append(out.Items, replaceSecrets(item, with))
	}
	return out
}

func seal(n *decrypt.Node) *decrypt.Node {
	return &decrypt.Node{Kind: decrypt.String, Text: source.Marker(n)}
}
