package decrypt

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/getsops/sops/v3"

	"tfsecrets/internal/fault"
)

// converter makes nodes of sops's untyped tree. Values are taken from that tree
// because sops's emitters lose some of them.
type converter struct {
	format        Format
	helmMergeKeys bool

	path       Path // of the value at hand
	overridden []Path
}

// toNodes walks the decrypted tree beside the sealed one, which has its shape.
func (c *converter) toNodes(plain, sealed sops.TreeBranches) ([]*Node, error) {
	roots := make([]*Node, len(plain))
	for i := range plain {
		root, err := c.toNode(plain[i], sealed[i])
		if err != nil {
			return nil, err
		}
		if c.format == Binary {
			root = root.Items[0]
		}
		roots[i] = root
	}
	return roots, nil
}

func (c *converter) toNode(plain, sealed any) (*Node, error) {
	switch plain := plain.(type) {
	case sops.TreeBranch:
		return c.toMap(plain, sealed.(sops.TreeBranch))
	case []any:
		return c.toList(plain, sealed.([]any))
	}
	if undecrypted(plain, sealed) {
		return nil, errUndecrypted
	}
	n, err := toScalar(plain)
	if text, ok := sealed.(string); ok && err == nil && plain != sealed {
		n.Ciphertext = text
	}
	return n, err
}

func (c *converter) below(segment string, plain, sealed any) (*Node, error) {
	c.path = append(c.path, segment)
	defer func() { c.path = c.path[:len(c.path)-1] }()
	return c.toNode(plain, sealed)
}

func (c *converter) toMap(plain, sealed sops.TreeBranch) (*Node, error) {
	n := &Node{Kind: Map, Keys: make([]string, 0, len(plain)), Items: make([]*Node, 0, len(plain))}
	for i, item := range plain {
		key, ok := item.Key.(string)
		if !ok {
			continue
		}
		child, err := c.below(key, item.Value, sealed[i].Value)
		if err != nil {
			return nil, err
		}
		n.Add(key, child)
	}
	if c.format == YAML {
		return c.resolveMergeKey(n), nil
	}
	return n, nil
}

func (c *converter) toList(plain, sealed []any) (*Node, error) {
	n := &Node{Kind: List, Items: make([]*Node, 0, len(plain))}
	for i, item := range plain {
		if isComment(item) && !undecrypted(item, sealed[i]) {
			if text, ok := sealed[i].(string); ok {
				n.Ciphertext = text
			}
			continue
		}
		child, err := c.below(strconv.Itoa(len(n.Items)), item, sealed[i])
		if err != nil {
			return nil, err
		}
		n.Items = append(n.Items, child)
	}
	return n, nil
}

func toScalar(v any) (*Node, error) {
	switch v := v.(type) {
	case nil:
		return &Node{Kind: Null}, nil
	case string:
		return &Node{Kind: String, Text: v}, nil
	case bool:
		return &Node{Kind: Bool, Text: strconv.FormatBool(v)}, nil
	case int:
		return &Node{Kind: Int, Text: strconv.Itoa(v)}, nil
	case float64:
		return floatNode(v), nil
	case time.Time:
		return &Node{Kind: String, Text: v.Format(time.RFC3339Nano)}, nil
	}
	// Comments are outside the MAC, so one in a value's place is a forgery.
	return nil, fault.New("a comment stands where a value belongs: it was edited by hand").Hint(restoreHint)
}

func floatNode(f float64) *Node {
	n := &Node{Kind: Float, Text: strconv.FormatFloat(f, 'f', -1, 64)}
	switch {
	case math.IsNaN(f):
		n.Text = ".nan"
	case math.IsInf(f, 1):
		n.Text = ".inf"
	case math.IsInf(f, -1):
		n.Text = "-.inf"
	}
	return n
}

// resolveMergeKey applies YAML's "<<": the map's own keys win, then earlier sources.
func (c *converter) resolveMergeKey(n *Node) *Node {
	at := slices.Index(n.Keys, "<<")
	if at < 0 {
		return n
	}
	sources := []*Node{n.Items[at]}
	if n.Items[at].Kind == List {
		sources = n.Items[at].Items
	}
	if slices.ContainsFunc(sources, func(source *Node) bool { return source.Kind != Map }) {
		return n
	}
	out := &Node{Kind: Map, Keys: slices.Delete(n.Keys, at, at+1), Items: slices.Delete(n.Items, at, at+1)}
	own, merged := map[string]int{}, map[string]bool{}
	for i, key := range out.Keys {
		own[key] = i
	}
	for _, source := range sources {
		for i, key := range source.Keys {
			switch position, isOwn := own[key]; {
			case merged[key]:
			case !isOwn:
				out.Add(key, source.Items[i])
			case c.helmMergeKeys && position < at:
				out.Items[position] = source.Items[i]
				c.overridden = append(c.overridden, append(slices.Clone(c.path), key))
			}
			merged[key] = true
		}
	}
	return out
}
