package helm

import (
	"slices"
	"strconv"
	"strings"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/tftext"
)

// This file knows Helm's --set syntax, which the provider parses entries with.

const (
	typeString = "string"
	typeAuto   = "auto"

	// Past these, provider 2 fails with an error that prints the value.
	maxIndex = 65536
	maxDots  = 30

	keySpecials = `\.,=[`
)

// leaf is one assignment to make.
type leaf struct {
	node *decrypt.Node
	path decrypt.Path
	name string
	// opens names the lists directly inside lists of which this is the first leaf.
	opens      []string
	dots, high int // nested maps, and the highest index, on the way
}

func leavesOf(n *decrypt.Node, path decrypt.Path) []leaf {
	names := make([]string, len(path))
	for i, key := range path {
		names[i] = escape(key, keySpecials)
	}
	return leaf{node: n, path: slices.Clone(path), name: strings.Join(names, "."), dots: len(path) - 1}.expand(nil, false)
}

func (l leaf) expand(out []leaf, inList bool) []leaf {
	if len(l.node.Items) == 0 {
		return append(out, l)
	}
	isList := l.node.Kind == decrypt.List
	for i, item := range l.node.Items {
		child := leaf{node: item, dots: l.dots, high: l.high}
		if i == 0 {
			child.opens = l.opens
			if isList && inList {
				child.opens = append(slices.Clip(l.opens), l.name)
			}
		}
		if isList {
			index := strconv.Itoa(i)
			child.path, child.name, child.high = append(slices.Clip(l.path), index), l.name+"["+index+"]", max(l.high, i)
		} else {
			child.path, child.name = append(slices.Clip(l.path), l.node.Keys[i]), l.name+"."+escape(l.node.Keys[i], keySpecials)
			if !inList {
				child.dots++
			}
		}
		out = child.expand(out, isList)
	}
	return out
}

// check refuses a leaf that has no exact form.
func (l leaf) check() *fault.Error {
	switch {
	case l.node.Kind >= decrypt.List:
		return fault.New("%s is an empty %s in a list that holds a secret, and Helm's --set has no form for that", l.path.Label(), l.node.Flat()).
			Hint("remove it, or move the secret out of the list. With output = set_sensitive there is a third way: %s", unmaskedRemedy)
	case slices.Contains(l.path, ""):
		return fault.New("%s has an empty key, and Helm's --set has no form for that", l.path.Label()).Hint("give the key a name")
	case l.high > maxIndex || l.dots > maxDots:
		return fault.New("%s is past Helm's limits of %d list elements and %d nested maps", l.path.Label(), maxIndex+1, maxDots).
			Hint("store that part as one string, and parse it in the chart with fromYaml")
	}
	if why := tftext.Altered(l.name); why != "" {
		return fault.New("the key %s %s, so Terraform would alter it", l.path.Label(), why).Hint("rename the key")
	}
	if why := tftext.Altered(l.node.Text); why != "" {
		return altered(l.path, why)
	}
	return nil
}

func altered(path decrypt.Path, why string) *fault.Error {
	return fault.New("%s %s, so Terraform would alter it", path.Label(), why).Hint("store it as base64, and let the chart use it as a Secret's data or through b64dec")
}

// value is the text after the equals sign.
func (l leaf) value() string {
	switch {
	case l.node.Kind == decrypt.Null:
		return "null"
	case l.node.Kind == decrypt.Float && l.node.Text == "-0":
		return "0"
	case strings.HasPrefix(l.node.Text, "{"):
		return `\` + escape(l.node.Text, `\,`)
	}
	return escape(l.node.Text, `\,`)
}

// asText reports whether the leaf is a number that --set cannot express. A whole
// float within 2^53 is an integer: older sops stores JSON's integers so.
func (l leaf) asText() bool {
	if l.node.Kind != decrypt.Float {
		return false
	}
	n, err := strconv.ParseInt(l.node.Text, 10, 64)
	return err != nil || n > 1<<53 || n < -1<<53
}

// fits reports whether the leaf arrives right in an entry of the given type.
func (l leaf) fits(entryType string) bool {
	if l.node.Kind != decrypt.String && !l.asText() {
		return entryType == typeAuto
	}
	return entryType == typeString || !retyped(l.node.Text)
}

// retyped reports whether type auto would make something else of a string.
func retyped(s string) bool {
	if s == "0" || strings.EqualFold(s, "true") || strings.EqualFold(s, "false") || strings.EqualFold(s, "null") {
		return true
	}
	_, err := strconv.ParseInt(s, 10, 64)
	return err == nil && s[0] != '0'
}

func escape(s, specials string) string {
	if !strings.ContainsAny(s, specials) {
		return s
	}
	var b strings.Builder
	for i := range len(s) {
		if strings.IndexByte(specials, s[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(s[i])
	}
	return b.String()
}
