package helm

import (
	"slices"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/tftext"
)

// Entry is one element of set_sensitive or set_wo.
type Entry struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Value string `json:"value"`
}

// Output holds no secret outside Entries.
type Output struct {
	Values   *decrypt.Node
	Entries  []Entry
	Warnings []string
}

// EntriesJSON returns the entries as a JSON list, for jsondecode.
func (o *Output) EntriesJSON() string { return jsonList(o.Entries) }

// WarningsJSON returns the warnings as a JSON list.
func (o *Output) WarningsJSON() string { return jsonList(o.Warnings) }

func jsonList[T any](items []T) string {
	return tftext.JSON(append([]T{}, items...)) // a nil list would be null
}

// ValuesJSON returns the values document. JSON, unlike plain YAML, means the
// same to every YAML version.
func (o *Output) ValuesJSON() (string, error) {
	for path := range o.Values.Leaves() {
		// YAML looks no further than this for the colon after a key.
		if slices.ContainsFunc(path, func(key string) bool { return len(key) > 160 && len(tftext.AppendQuoted(nil, key)) > 1024 }) {
			return "", fault.New("a key under %.80s is longer than YAML allows", path.Label()).Hint("shorten it")
		}
	}
	text, err := o.Values.JSON()
	if err != nil || tftext.Altered(text) == "" {
		return text, err
	}
	for path, leaf := range o.Values.Leaves() {
		if why := tftext.Altered(path.String() + "\n" + leaf.Text); why != "" {
			return "", altered(path, why)
		}
	}
	return "", altered(decrypt.Path{"values"}, tftext.Altered(text))
}
