// Package helm turns a document into what a helm_release takes, and guards
// manifests against secrets that never arrived.
package helm

import (
	"errors"
	"slices"

	"tfsecrets/decrypt"
	"tfsecrets/internal/source"
)

// Route is the way that secrets take into the release.
type Route string

// The routes, named as the output option names them.
const (
	SetSensitive Route = "set_sensitive"
	Sealed       Route = "sealed"
	SetWO        Route = "set_wo"
)

// Release says what a chart should be given.
type Release struct {
	Route Route
	Doc   *decrypt.Node
	// Defaults are the encrypted values.yaml files that Helm reads by itself.
	Defaults []Defaults
	// Overrides holds the paths that values outside Doc set, or is nil.
	Overrides     *decrypt.Node
	AllowUnmasked bool
	// Warnings are passed on, ahead of those that Split finds.
	Warnings []string

	globals []*decrypt.Node // of the chart and its subcharts, if any of their defaults are encrypted
}

// Split divides the document between values and entries, or refuses each path
// that could not arrive exactly and unprinted.
func (r Release) Split() (*Output, error) {
	s := &splitter{route: r.Route, allowUnmasked: r.AllowUnmasked, Output: Output{Warnings: slices.Clone(r.Warnings)}}
	var known, all, cleanup []*decrypt.Node
	for _, d := range r.Defaults {
		known, all, cleanup = append(known, d.first), append(all, d.Doc), append(cleanup, d.metadata)
	}
	values := s.splitMap(r.Doc, decrypt.Merge(known...), make(decrypt.Path, 0, 16))
	if len(s.refusals) > 0 {
		return nil, errors.Join(s.refusals...)
	}
	stray := s.erase(without(without(decrypt.Merge(all...), r.Doc), r.Overrides), nil)
	s.Values = decrypt.Merge(append([]*decrypt.Node{stray, values}, cleanup...)...)
	return &s.Output, nil
}

type splitter struct {
	Output
	route         Route
	allowUnmasked bool
	refusals      []error
}

// splitMap returns the part of n that belongs in values. known is what Helm
// already has at that path.
func (s *splitter) splitMap(n, known *decrypt.Node, path decrypt.Path) *decrypt.Node {
	out, has := &decrypt.Node{Kind: decrypt.Map}, byKey(known)
	for i, key := range n.Keys {
		if part := s.split(n.Items[i], has[key], append(path, key)); part != nil {
			out.Add(key, part)
		}
	}
	return out
}

func (s *splitter) split(n, known *decrypt.Node, path decrypt.Path) *decrypt.Node {
	switch {
	case n.Kind == decrypt.Map && len(n.Items) > 0:
		// A map that ends up empty stays: provider 3 panics on an entry m.p
		// where an earlier values document has m as null.
		if part := s.splitMap(n, known, path); len(part.Items) > 0 || known == nil || known.Kind != decrypt.Map {
			return part
		}
		return nil
	case !source.HoldsSecret(n):
		if n == known && !holdsCiphertext(n) {
			return nil
		}
		return n
	case s.route == Sealed:
		return replaceSecrets(n, seal)
	case s.route == SetWO:
		// set_wo replaces a list whole, so its clear leaves go along.
		s.send(leavesOf(n, path))
		return nil
	}
	return s.sendMasked(n, path)
}

// erase returns nulls for the chart's encrypted defaults that nothing replaces.
func (s *splitter) erase(n *decrypt.Node, path decrypt.Path) *decrypt.Node {
	out := &decrypt.Node{Kind: decrypt.Map}
	for i, key := range n.Keys {
		switch item := n.Items[i]; {
		case !holdsCiphertext(item):
		case item.Kind == decrypt.Map:
			out.Add(key, s.erase(item, append(path, key)))
		default:
			out.Add(key, &decrypt.Node{Kind: decrypt.Null})
			s.warn(append(path, key), "is encrypted in the chart's own values and was left out by select, pick or prefix, so it is removed")
		}
	}
	return out
}

func (s *splitter) warn(path decrypt.Path, text string) {
	s.Warnings = append(s.Warnings, path.Label()+" "+text)
}
