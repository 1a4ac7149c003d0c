package decrypt

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/getsops/sops/v3"
	"go.yaml.in/yaml/v3"

	"tfsecrets/internal/fault"
)

// Raw returns the decrypted file in its own format, as `sops decrypt` lays it out.
func (d *Document) Raw() (text string, err error) {
	defer fault.Recover(&err)
	switch d.format {
	case Binary:
		return d.Roots[0].Text, nil
	case JSON:
		return d.rawJSON()
	case Dotenv:
		return d.emit(d.branches, dotenvStore(), loadDotenv)
	case INI:
		return d.emit(withDefaultSection(d.branches), iniStore(), loadINI)
	}
	if text, err := d.emit(d.branches, yamlStore(), loadYAML); err == nil {
		return text, nil
	}
	// The YAML emitter garbles some block scalars, such as one that starts with a tab.
	return d.emit(mapLeaves(d.branches, func(_ Path, leaf any) any {
		if text, ok := leaf.(string); ok && strings.ContainsAny(text, "\n\u0085\u2028\u2029") && text == strings.ToValidUTF8(text, "") {
			return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
		}
		return leaf
	}), yamlStore(), loadYAML)
}

// emit reads its own output back, because sops's emitters lose values in silence.
func (d *Document) emit(branches sops.TreeBranches, store sops.PlainFileEmitter, reload func([]byte) (sops.TreeBranches, error)) (string, error) {
	inexact := fault.New("sops cannot write this document back as %s without changing a value", d.format).Hint("use output = flat or json")
	text, err := store.EmitPlainFile(branches)
	if err != nil {
		return "", inexact
	}
	back, err := reload(text)
	if err != nil {
		return "", inexact
	}
	roots, err := (&converter{format: d.format, helmMergeKeys: d.Overridden != nil}).toNodes(back, back)
	// Loading drops empty documents.
	empty := func(n *Node) bool { return len(n.Items) == 0 }
	if err != nil || !slices.EqualFunc(slices.DeleteFunc(roots, empty), slices.DeleteFunc(slices.Clone(d.Roots), empty), sameText) {
		return "", inexact
	}
	return string(text), nil
}

func sameText(a, b *Node) bool {
	// YAML reads -0 back as the integer.
	return (a.Flat() == b.Flat() || a.Kind == Int && b.Text == "-0") && slices.Equal(a.Keys, b.Keys) && slices.EqualFunc(a.Items, b.Items, sameText)
}

// The INI writer gives its first section no header if that is DEFAULT, and expects one.
func withDefaultSection(branches sops.TreeBranches) sops.TreeBranches {
	if len(branches[0]) > 0 && branches[0][0].Key == iniDefault {
		return branches
	}
	return sops.TreeBranches{append(sops.TreeBranch{{Key: iniDefault, Value: sops.TreeBranch{}}}, branches[0]...)}
}

// rawJSON stands in for sops's emitter, which takes quadratic time.
func (d *Document) rawJSON() (string, error) {
	compact, err := d.Roots[0].JSON()
	if err != nil {
		return "", err
	}
	var out bytes.Buffer
	if err := json.Indent(&out, []byte(compact), "", "\t"); err != nil {
		return "", err
	}
	return out.String() + "\n", nil
}
