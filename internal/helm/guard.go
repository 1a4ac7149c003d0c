package helm

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/leak"
	"tfsecrets/internal/source"
)

const (
	markerHint = "the release was updated without its write-only secrets, and the cluster is unchanged; " +
		"add whatever changed to the module's triggers, or plan again if the sops file changed after the plan"
	ciphertextHint = "the chart was given an encrypted file as it is; pass that file through `tfsecrets helm`"
)

// Guard fails if rendered manifests still hold sops ciphertext or a marker.
func Guard(manifests []byte) error {
	g := &guard{
		markers:    leak.NewFinder(source.MarkerPrefix, strings.ToUpper(source.MarkerPrefix), "T"+source.MarkerPrefix[1:]),
		ciphertext: leak.NewFinder("ENC[AES256_GCM,data:"),
	}
	decoder := yaml.NewDecoder(bytes.NewReader(manifests))
	for number := 1; ; number++ {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			// Helm will report the syntax; all that matters here is that nothing slips by.
			g.text(string(manifests), "input that is not valid YAML", nil, false)
			break
		}
		for _, root := range doc.Content {
			g.object(root, "document "+strconv.Itoa(number))
		}
	}
	return errors.Join(g.found...)
}

type guard struct {
	markers, ciphertext leak.Finder
	found               []error
}

func (g *guard) object(n *yaml.Node, fallback string) {
	kind, items := field(n, "kind").Value, field(n, "items")
	if strings.HasSuffix(kind, "List") && items.Kind == yaml.SequenceNode {
		for _, item := range items.Content {
			g.object(item, fallback)
		}
		items.Content = nil // the list's other fields are still to be checked
	}
	name := field(field(n, "metadata"), "name").Value
	if namespace := field(field(n, "metadata"), "namespace").Value; namespace != "" {
		name = namespace + "/" + name
	}
	// An object with sops metadata is for an operator in the cluster to decrypt.
	forOperator := field(n, "sops").Kind == yaml.MappingNode
	g.walk(n, cmp.Or(strings.TrimSpace(kind+" "+name), fallback), nil, forOperator)
}

// walk does not follow aliases: each anchor is checked where it stands.
func (g *guard) walk(n *yaml.Node, object string, path decrypt.Path, forOperator bool) {
	if n.Kind == yaml.ScalarNode {
		g.text(n.Value, object, path, forOperator)
	}
	for i, child := range n.Content {
		segment := strconv.Itoa(i)
		if n.Kind == yaml.MappingNode {
			segment = n.Content[i-i%2].Value
		}
		g.walk(child, object, append(path, segment), forOperator)
	}
}

func (g *guard) text(text, object string, path decrypt.Path, forOperator bool) {
	if len(text) < len(source.MarkerPrefix) {
		return
	}
	switch {
	case g.markers.In(text):
		g.found = append(g.found, fault.New("%s: %s holds a marker in place of its secret", object, path.Label()).Hint(markerHint))
	case !forOperator && g.ciphertext.In(text):
		g.found = append(g.found, fault.New("%s: %s holds sops ciphertext", object, path.Label()).Hint(ciphertextHint))
	}
}

// field returns a mapping's value, or an empty node.
func field(n *yaml.Node, key string) *yaml.Node {
	for i := 0; n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			return n.Content[i+1]
		}
	}
	return &yaml.Node{}
}
