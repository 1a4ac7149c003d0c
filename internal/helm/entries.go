package helm

import (
	"slices"
	"strings"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/source"
	"tfsecrets/internal/tftext"
)

const unmaskedRemedy = "on Helm provider 3, give the release a set_wo_revision, which keeps its values out of plans, " +
	"and then set allow_unmasked = true"

// sendMasked makes entries that the provider masks when it prints a release's
// metadata. It masks by splitting an entry's raw name at dots and walking maps,
// so it misses any name with an index or an escape. What is returned goes in values.
func (s *splitter) sendMasked(n *decrypt.Node, path decrypt.Path) *decrypt.Node {
	leaves := leavesOf(n, path)
	var problem *fault.Error
	switch {
	case slices.ContainsFunc(path, func(key string) bool { return strings.ContainsAny(key, keySpecials) }):
		problem = fault.New(`%s has one of \ . , = [ in a key, so the Helm provider would print its value in plans`, path.Label()).
			Hint("%s. On provider 2, rename the key and map it back in the chart", unmaskedRemedy)
	case n.Kind != decrypt.List:
		s.send(leaves)
		return nil
	case s.allowUnmasked && slices.ContainsFunc(leaves, func(l leaf) bool { return l.asText() && !source.IsSecret(l.node) }):
		// Packed, a clear fraction would turn into text; in values it is exact.
	default:
		var entry Entry
		if entry, problem = pack(leaves, path); problem == nil {
			s.Entries = append(s.Entries, entry)
			s.warnAboutNumbers(leaves)
			return nil
		}
	}
	if !s.allowUnmasked {
		s.refusals = append(s.refusals, problem)
		return nil
	}
	s.send(slices.DeleteFunc(leaves, func(l leaf) bool { return !source.IsSecret(l.node) }))
	if n.Kind != decrypt.List {
		return nil
	}
	// Entries patch a list from values by index.
	return replaceSecrets(n, func(*decrypt.Node) *decrypt.Node { return &decrypt.Node{Kind: decrypt.Null} })
}

// pack writes a whole list as one entry, named for the list so that it is
// masked whole. The leading {} drops the list that was there, as a values file would.
func pack(leaves []leaf, path decrypt.Path) (Entry, *fault.Error) {
	var value strings.Builder
	value.WriteString("{},")
	for _, l := range leaves {
		if problem := l.check(); problem != nil {
			return Entry{}, problem
		}
		// {} is a list of one empty string, which the parser cannot index into.
		for _, name := range l.opens {
			value.WriteString(name + "={},")
		}
		// The comma after the last one keeps provider 2 from dropping an empty value.
		value.WriteString(l.name + "=" + l.value() + ",")
	}
	if why := tftext.Altered(value.String()); why != "" {
		return Entry{}, altered(path, "has a value that starts with a combining mark")
	}
	var misfits []decrypt.Path
	for _, entryType := range []string{typeString, typeAuto} {
		i := slices.IndexFunc(leaves, func(l leaf) bool { return !l.fits(entryType) })
		if i < 0 {
			return Entry{Name: strings.Join(path, "."), Type: entryType, Value: value.String()}, nil
		}
		misfits = append(misfits, leaves[i].path)
	}
	return Entry{}, fault.New("the list %s mixes types that Helm's --set cannot keep apart: "+
		"%s is not a string, and %s is a string that Helm would read as another type", path.Label(), misfits[0].Label(), misfits[1].Label()).
		Hint("%s. On provider 2, make the list's values all strings, or move the secret out of it", unmaskedRemedy)
}

// send makes one entry for each leaf.
func (s *splitter) send(leaves []leaf) {
	for _, l := range leaves {
		if problem := l.check(); problem != nil {
			s.refusals = append(s.refusals, problem)
			continue
		}
		entry := Entry{Name: l.name, Type: typeAuto, Value: l.value()}
		if l.fits(typeString) {
			entry.Type = typeString
		}
		if entry.Value == "" {
			entry.Value = "," // an empty value at the very end is dropped by Helm 3's parser
		}
		s.Entries = append(s.Entries, entry)
	}
	s.warnAboutNumbers(leaves)
}

func (s *splitter) warnAboutNumbers(leaves []leaf) {
	for _, l := range leaves {
		const problem = "is a number that Helm's --set cannot express, so it arrives as a string; "
		switch {
		case !l.asText():
		case source.IsSecret(l.node):
			s.warn(l.path, problem+"leave that key unencrypted to keep it a number, or quote it if a string is meant")
		default:
			s.warn(l.path, problem+"move the secret out of its list to keep it a number, or quote it if a string is meant")
		}
	}
}
