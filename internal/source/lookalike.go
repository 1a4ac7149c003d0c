package source

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"tfsecrets/decrypt"
	"tfsecrets/gcpseed"
)

// lookalikes warns of each unused key that is nearly the id of a secret for which the file has no value.
// That secret would get a placeholder in silence. Names that differ in a digit or in a replaced letter
// are left alone, since key-1 and key-2, or key-a and key-b, are usually both meant.
func lookalikes(ids, keys []string, used map[string]*decrypt.Node) (warnings []string) {
	whole, shortened := map[string]string{}, map[string]string{} // the ids without a value, by their spellings
	for _, id := range ids {
		if used[id] != nil {
			continue
		}
		whole[folded(id)] = id
		for _, spelling := range withoutOneLetter(folded(id)) {
			shortened[spelling] = id
		}
	}
	for _, key := range keys {
		if used[key] != nil || gcpseed.CheckIDs(key) != nil {
			continue
		}
		near := []string{whole[folded(key)], shortened[folded(key)]}
		for _, spelling := range withoutOneLetter(folded(key)) {
			near = append(near, whole[spelling])
		}
		if id := cmp.Or(near...); id != "" {
			warnings = append(warnings, fmt.Sprintf("the file has no value for the secret %s, but it has the key %s, which is not used; "+
				"if that key is mistyped, rename it with `sops edit`", id, decrypt.Path{key}.Label()))
		}
	}
	return warnings
}

var withoutSeparators = strings.NewReplacer("-", "", "_", "")

func folded(name string) string { return strings.ToLower(withoutSeparators.Replace(name)) }

func withoutOneLetter(name string) (spellings []string) {
	for i, c := range name {
		if unicode.IsLetter(c) {
			spellings = append(spellings, name[:i]+name[i+1:])
		}
	}
	return spellings
}
