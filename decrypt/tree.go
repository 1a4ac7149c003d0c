package decrypt

import (
	"slices"
	"strconv"

	"github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/stores"

	"tfsecrets/internal/fault"
)

// This file checks and copies sops's untyped tree.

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
		Hint("delete one of the two in a text editor, since sops may refuse the file too. If the MAC then does not match, " +
			"check that nothing else has changed, and run `sops --rotate --in-place --ignore-mac FILE`")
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
