package source

import (
	"context"
	"errors"
	"maps"
	"slices"

	"tfsecrets/decrypt"
	"tfsecrets/gcpseed"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/query"
	"tfsecrets/internal/tftext"
)

// Secrets says which of a document's values go to Secret Manager. Its top-level keys are the ids.
type Secrets struct {
	// Only lists the ids that are wanted. Without any, all are.
	Only []string
	// AsJSON lets a map or a list go in as JSON text.
	AsJSON bool
	// Planned has the markers that a plan saw, by id.
	Planned map[string]string
}

// Values decrypts the wanted values. It also returns warnings about those that look like mistakes.
func (s *Source) Values(ctx context.Context, want Secrets) (values map[string]gcpseed.Value, warnings []string, err error) {
	if err := s.CheckPlain(); err != nil {
		return nil, nil, err
	}
	opened, err := s.open(ctx, true)
	if err != nil {
		return nil, nil, err
	}
	nodes, keys, err := opened.byID(want)
	refusals := []error{err}
	for _, id := range want.Only {
		if keys != nil && !slices.Contains(keys, id) {
			refusals = append(refusals, fault.New("secret %s: the document has no such key", id).Hint("its keys are: %s", fault.List(keys)))
		}
	}
	values, markers, fromDotenv := map[string]gcpseed.Value{}, map[string]string{}, opened.dotenvValues()
	for _, id := range slices.Sorted(maps.Keys(nodes)) {
		node, text := nodes[id], nodes[id].Text
		if node.Kind >= decrypt.List {
			text, err = node.JSON()
			refusals = append(refusals, fault.In("secret "+id, err))
		}
		value := gcpseed.Value{Data: []byte(text)}
		// The marker of a clear value is a digest of that value, which the annotation must not hold.
		if markers[id] = Marker(node); HoldsSecret(node) {
			value.Marker = markers[id]
		}
		if values[id] = value; fromDotenv[node] && dotenvSurprise(text) != "" {
			warnings = append(warnings, "secret "+id+": "+dotenvSurprise(text)+"; if that is not meant, remove it with `sops edit`")
		}
	}
	if err := errors.Join(refusals...); err != nil {
		return nil, nil, err
	}
	return values, warnings, CheckPlanned(want.Planned, markers)
}

// Markers returns the marker of each wanted value that the document has. It needs no key.
func (s *Source) Markers(ctx context.Context, want Secrets) (query.Result, error) {
	if err := s.CheckPlain(); err != nil {
		return nil, err
	}
	opened, err := s.open(ctx, false)
	if err != nil {
		return nil, err
	}
	nodes, keys, err := opened.byID(want)
	markers := query.Result{}
	for id, node := range nodes {
		markers[id] = Marker(node)
	}
	if warnings := lookalikes(want.Only, keys, nodes); warnings != nil {
		markers["tfsecrets.warnings"] = tftext.JSON(warnings) // no id has a dot
	}
	return markers, err
}

// byID returns the wanted values that can go into a secret, and all the ids that the document offers.
func (o *Opened) byID(want Secrets) (nodes map[string]*decrypt.Node, keys []string, err error) {
	if err := o.dropExports(); err != nil {
		return nil, nil, err
	}
	doc, err := o.Document()
	if err != nil {
		return nil, nil, err
	}
	if doc.Kind < decrypt.List && len(want.Only) == 1 {
		doc = &decrypt.Node{Kind: decrypt.Map, Keys: want.Only, Items: []*decrypt.Node{doc}}
	}
	if doc.Kind != decrypt.Map {
		return nil, nil, fault.New("the document has no keys to take ids from").Hint("name a single value with secret, or several with pick")
	}
	nodes = map[string]*decrypt.Node{}
	var refusals []error
	for i, id := range doc.Keys {
		switch value := doc.Items[i]; {
		case len(want.Only) > 0 && !slices.Contains(want.Only, id):
		case gcpseed.CheckIDs(id) != nil:
			refusals = append(refusals, fault.New("the key %s is not a secret id", decrypt.Path{id}.Label()).
				Hint("an id is letters, digits, - and _; give it one with pick"))
		case value.Kind >= decrypt.List && !want.AsJSON:
			refusals = append(refusals, fault.New("secret %s: the value is a map or a list", id).
				Hint("name the values in it with pick, descend with select, or store it as JSON text with as_json"))
		case value.Kind == decrypt.Null:
			refusals = append(refusals, fault.New("secret %s: the value is null", id).Hint("fill it in, or leave it out with pick"))
		default:
			nodes[id] = value
		}
	}
	return nodes, append([]string{}, doc.Keys...), errors.Join(refusals...)
}
