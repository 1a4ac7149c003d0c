package source

import (
	"errors"
	"maps"
	"slices"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
)

// Document combines the files and applies select and pick. A file of several
// YAML documents is a list of them, unless it was given in a list of files.
func (o *Opened) Document() (*decrypt.Node, error) { return o.combine(o.Source.Files.List) }

// Merged is Document for Helm, which always merges a file's YAML documents.
func (o *Opened) Merged() (*decrypt.Node, error) { return o.combine(true) }

func (o *Opened) combine(mergeDocuments bool) (*decrypt.Node, error) {
	given := o.Source.Files
	parts := make([]*decrypt.Node, len(o.Files))
	for i, f := range o.Files {
		parts[i] = &decrypt.Node{Kind: decrypt.List, Items: f.Roots}
		if mergeDocuments || len(f.Roots) == 1 {
			parts[i] = decrypt.Merge(f.Roots...)
		}
		if given.Names == nil && len(o.Files) > 1 && parts[i].Kind != decrypt.Map {
			return nil, fault.New("%s: was encrypted as one binary value, which cannot be merged", fault.Name(given.Paths[i])).
				Hint("give file a map, which puts each under a name")
		}
	}
	if given.Names != nil {
		return o.Source.narrow(&decrypt.Node{Kind: decrypt.Map, Keys: given.Names, Items: parts})
	}
	return o.Source.narrow(decrypt.Merge(parts...))
}

func (s *Source) narrow(doc *decrypt.Node) (*decrypt.Node, error) {
	if s.Select != "" {
		var err error
		if doc, err = doc.Select(s.Select); err != nil {
			return nil, fault.In("select", err)
		}
	}
	if s.Pick == nil {
		return doc, CheckSize(doc)
	}
	picked, find, budget := &decrypt.Node{Kind: decrypt.Map}, doc.Selector(), maxResult
	var failures []error
	for _, name := range slices.Sorted(maps.Keys(s.Pick)) {
		value, err := find(s.Pick[name])
		if err != nil {
			failures = append(failures, fault.In("pick "+fault.Name(name), err))
		} else if !spend(&budget, value, len(name)) {
			return nil, errResult
		}
		picked.Add(name, value)
	}
	return picked, errors.Join(failures...)
}
