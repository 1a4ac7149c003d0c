package decrypt

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/stores"

	"tfsecrets/internal/fault"
)

// This file holds the walks over sops's untyped tree. Values are taken from
// that tree because sops's emitters lose some of them.

func isComment(v any) bool {
	_, ok := v.(sops.Comment)
	return ok
}

// checkShape refuses deep nesting, repeated keys and keys that are not text.
func checkShape(branches sops.TreeBranches, format Format) error {
	for _, branch := range branches {
		if err := checkValue(branch, make(Path, 0, 16), format); err != nil {
			return err
		}
	}
	return nil
}

func checkValue(v any, path Path, format Format) error {
	if len(path) > maxDepth {
		return errTooDeep
	}
	switch v := v.(type) {
	case []any:
		for i, item := range v {
			if err := checkValue(item, append(path, strconv.Itoa(i)), format); err != nil {
				return err
			}
		}
	case sops.TreeBranch:
		return checkBranch(v, path, format)
	}
	return nil
}

func checkBranch(branch sops.TreeBranch, path Path, format Format) error {
	seen := make(map[string]struct{}, len(branch))
	var repeated []string
	var value any // of the first key that is repeated
	for _, item := range branch {
		if isComment(item.Key) {
			continue
		}
		key, ok := item.Key.(string)
		if !ok {
			return fault.New("a key in %s is not text, which sops cannot have written", path.Label()).Hint(restoreHint)
		}
		if _, again := seen[key]; again {
			if repeated = append(repeated, key); len(repeated) == 1 {
				value = item.Value
			}
		}
		seen[key] = struct{}{}
		if err := checkValue(item.Value, append(path, key), format); err != nil {
			return err
		}
	}
	switch {
	case len(repeated) == 0:
		return nil
	case len(path) == 0 && (slices.Contains(repeated, stores.SopsMetadataKey) || slices.Contains(repeated, stores.SopsPrefix+"mac")):
		return errJoined
	}
	return fault.New("duplicate key %s", leafLabel(append(path, repeated[0]), value, format)).
		Hint("keep one of them with `sops edit`; if the line was added by hand, restore the file first")
}

// mapLeaves copies a tree, with change, if any, applied to each scalar but null.
func mapLeaves(branches sops.TreeBranches, change func(Path, any) any) sops.TreeBranches {
	out := make(sops.TreeBranches, len(branches))
	for i, branch := range branches {
		out[i] = mapValue(branch, make(Path, 0, 16), change).(sops.TreeBranch)
	}
	return out
}

func mapValue(v any, path Path, change func(Path, any) any) any {
	switch container := v.(type) {
	case nil, sops.Comment:
		return v
	case sops.TreeBranch:
		out := slices.Clone(container)
		for i, item := range out {
			key, _ := item.Key.(string)
			out[i].Value = mapValue(item.Value, append(path, key), change)
		}
		return out
	case []any:
		out, index := slices.Clone(container), 0
		for i, item := range out {
			out[i] = mapValue(item, append(path, strconv.Itoa(index)), change)
			if text, _ := item.(string); !isComment(item) && !isEncryptedComment(text) {
				index++
			}
		}
		return out
	}
	if change == nil {
		return v
	}
	return change(path, v)
}

// toNodes walks the decrypted tree beside the sealed one, which has its shape.
func toNodes(plain, sealed sops.TreeBranches, format Format) ([]*Node, error) {
	roots := make([]*Node, len(plain))
	for i := range plain {
		root, err := toNode(plain[i], sealed[i], format)
		if err != nil {
			return nil, err
		}
		if format == Binary {
			root = root.Items[0]
		}
		roots[i] = root
	}
	return roots, nil
}

func toNode(plain, sealed any, format Format) (*Node, error) {
	switch plain := plain.(type) {
	case sops.TreeBranch:
		return toMap(plain, sealed.(sops.TreeBranch), format)
	case []any:
		return toList(plain, sealed.([]any), format)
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

func toMap(plain, sealed sops.TreeBranch, format Format) (*Node, error) {
	n := &Node{Kind: Map, Keys: make([]string, 0, len(plain)), Items: make([]*Node, 0, len(plain))}
	for i, item := range plain {
		key, ok := item.Key.(string)
		if !ok {
			continue
		}
		child, err := toNode(item.Value, sealed[i].Value, format)
		if err != nil {
			return nil, err
		}
		n.Add(key, child)
	}
	if format == YAML {
		return resolveMergeKey(n), nil
	}
	return n, nil
}

func toList(plain, sealed []any, format Format) (*Node, error) {
	n := &Node{Kind: List, Items: make([]*Node, 0, len(plain))}
	for i, item := range plain {
		if isComment(item) && !undecrypted(item, sealed[i]) {
			if text, ok := sealed[i].(string); ok {
				n.Ciphertext = text
			}
			continue
		}
		child, err := toNode(item, sealed[i], format)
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
