package helm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"os/exec"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/leak"
	"tfsecrets/internal/proc"
	"tfsecrets/internal/source"
)

const (
	markerHint = "the release was about to be updated without its write-only secrets, and the cluster is unchanged. To send them, apply with " +
		"-replace=MODULE.terraform_data.revision, where MODULE is the address of the helm-secrets-ephemeral module, or of the helm-release " +
		"module followed by .module.secrets. If one of the release's own arguments changed, add it to the module's triggers"
	ciphertextHint = "the chart was given an encrypted file as it is; pass that file through `tfsecrets helm`. If the object is meant to " +
		"carry a sops file, give it the annotation " + allowAnnotation + `: "true"`

	// allowAnnotation exempts an object from the search for ciphertext, but not for markers.
	allowAnnotation = "tfsecrets/allow-ciphertext"
)

// Guard fails if rendered manifests still hold sops ciphertext or a marker.
func Guard(manifests []byte) error {
	g := &guard{
		markers:    leak.NewMarkerMatcher(source.MarkerPrefix, strings.ToUpper(source.MarkerPrefix), "T"+source.MarkerPrefix[1:]),
		ciphertext: leak.NewMarkerMatcher("ENC[AES256_GCM,data:"),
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
	markers, ciphertext *leak.Matcher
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
	annotated := field(field(field(n, "metadata"), "annotations"), allowAnnotation).Value == "true"
	g.walk(n, cmp.Or(strings.TrimSpace(kind+" "+name), fallback), nil, forOperator || annotated)
}

// walk does not follow aliases: each anchor is checked where it stands.
func (g *guard) walk(n *yaml.Node, object string, path decrypt.Path, mayHoldCiphertext bool) {
	if n.Kind == yaml.ScalarNode {
		g.text(n.Value, object, path, mayHoldCiphertext)
	}
	for i, child := range n.Content {
		segment := strconv.Itoa(i)
		if n.Kind == yaml.MappingNode {
			segment = n.Content[i-i%2].Value
		}
		g.walk(child, object, append(path, segment), mayHoldCiphertext)
	}
}

func (g *guard) text(text, object string, path decrypt.Path, mayHoldCiphertext bool) {
	if len(text) < len(source.MarkerPrefix) {
		return
	}
	if decoded, err := url.PathUnescape(text); err == nil && decoded != text {
		text += "," + decoded // templates differ in which characters they encode
	}
	switch {
	case g.markers.In(text):
		g.found = append(g.found, fault.New("%s: %s holds a marker in place of its secret", object, path.Label()).Hint(markerHint))
	case !mayHoldCiphertext && g.ciphertext.In(text):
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

// Chain passes manifests through the user's own post-renderer, which is a program and its arguments.
func Chain(ctx context.Context, manifests []byte, renderer []string) ([]byte, error) {
	cmd := proc.Helper(ctx, renderer[0], renderer[1:]...)
	cmd.Stdin = bytes.NewReader(manifests)
	out, err := cmd.Output()
	name := fault.Name(renderer[0])
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case ctx.Err() != nil:
		return nil, fault.In("the post-renderer "+name, ctx.Err())
	case exited:
		return nil, fault.New("the post-renderer %s ended with status %d", name, exit.ExitCode()).
			Hint("pipe `helm template` into it to see its messages, which are withheld because they can quote a Secret")
	case err != nil:
		return nil, fault.New("the post-renderer %s could not be started", name).Hint("give a name on PATH, or a path")
	case len(bytes.TrimSpace(out)) == 0 && len(bytes.TrimSpace(manifests)) > 0:
		return nil, fault.New("the post-renderer %s printed nothing", name).Hint("it must write the manifests to standard output")
	}
	return out, nil
}
