package helm

import (
	"slices"

	"sigs.k8s.io/yaml"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
	"tfsecrets/internal/source"
)

// Nest places n under path.
func Nest(path decrypt.Path, n *decrypt.Node) *decrypt.Node {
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

// Shape returns the keys of a values document, read with Helm's own YAML
// library. Whatever is not a map is null in it.
func Shape(text []byte) (*decrypt.Node, error) {
	var values map[string]any
	if err := yaml.Unmarshal(input.Text(text), &values); err != nil {
		return nil, fault.Usage("is not a YAML map").Hint(`give the text of a values file, as in file("values.yaml"), not its path`)
	}
	return shapeOf(values), nil
}

func shapeOf(v any) *decrypt.Node {
	values, ok := v.(map[string]any)
	if !ok {
		return &decrypt.Node{Kind: decrypt.Null}
	}
	n := &decrypt.Node{Kind: decrypt.Map}
	for key, value := range values {
		n.Add(key, shapeOf(value))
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
