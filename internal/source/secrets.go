package source

import (
	"context"
	"errors"
	"slices"

	"tfsecrets/decrypt"
	"tfsecrets/gcpseed"
	"tfsecrets/internal/fault"
)

// Secrets returns the document's values by Secret Manager id: all of them, or only those named.
func (s *Source) Secrets(ctx context.Context, only []string) (map[string][]byte, error) {
	if err := s.CheckPlain(); err != nil {
		return nil, err
	}
	opened, err := s.Open(ctx)
	if err != nil {
		return nil, err
	}
	doc, err := opened.Document()
	if err != nil {
		return nil, err
	}
	if doc.Kind < decrypt.List && len(only) == 1 {
		doc = &decrypt.Node{Kind: decrypt.Map, Keys: only, Items: []*decrypt.Node{doc}}
	}
	if doc.Kind != decrypt.Map {
		return nil, fault.New("the document has no keys to take ids from").Hint("name a single value with secret, or several with pick")
	}
	values := map[string][]byte{}
	var refusals []error
	for _, id := range only {
		if !slices.Contains(doc.Keys, id) {
			refusals = append(refusals, fault.New("secret %s: the document has no such key", id).Hint("its keys are: %s", fault.List(doc.Keys)))
		}
	}
	for i, id := range doc.Keys {
		switch value := doc.Items[i]; {
		case len(only) > 0 && !slices.Contains(only, id):
		case gcpseed.CheckIDs(id) != nil:
			refusals = append(refusals, fault.New("the key %s is not a secret id", decrypt.Path{id}.Label()).
				Hint("an id is letters, digits, - and _; give it one with pick"))
		case value.Kind >= decrypt.List:
			refusals = append(refusals, fault.New("secret %s: the value is a map or a list", id).
				Hint("name the values in it with pick, or descend with select"))
		case value.Kind == decrypt.Null:
			refusals = append(refusals, fault.New("secret %s: the value is null", id).Hint("fill it in, or leave it out with pick"))
		default:
			values[id] = []byte(value.Text)
		}
	}
	return values, errors.Join(refusals...)
}
