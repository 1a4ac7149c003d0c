// Package leak finds secrets in other programs' output, in the forms that those
// programs give them. The guard, redact and audit all use it.
//
// Two ideas keep that simple. Both the output and the secrets are reduced to a
// skeleton, which has no white space, backslashes, gutters or colour codes, so
// wrapping and repeated escaping make no difference (skeleton.go). Encodings that
// change other characters are applied to each secret beforehand, and each result
// is searched for too (forms.go).
package leak

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/coregx/ahocorasick"
)

const (
	// The automaton knows only each pattern's anchor: its first bytes, folded into a few
	// classes. That keeps its table in the processor's cache. The rest is compared afterwards.
	anchorLength  = 12
	anchorClasses = 7
	// pieceLength bounds a pattern, and so how much output has to be held back.
	pieceLength = 1024
)

// Secret is a text to look for, and the name under which it is reported.
type Secret struct{ Name, Text string }

// Matcher looks for many secrets at once. It is safe for concurrent use.
type Matcher struct {
	// TooShort names the secrets that are not looked for.
	TooShort []string

	minLength int
	anchors   *ahocorasick.Automaton // nil if there is no pattern
	patterns  []*pattern             // sorted by skeleton
}

// pattern is the skeleton of one form of a secret.
type pattern struct {
	skeleton string
	names    []string // several keys can have one value
	// spaced and escaped say that the form may have white space, and that it starts with a backslash.
	spaced, escaped bool
}

// NewMatcher looks for each secret that has at least minLength characters.
func NewMatcher(secrets []Secret, minLength int) *Matcher { return newMatcher(secrets, minLength, 2) }

// NewMarkerMatcher is for a few fixed texts, and so can afford one more layer of base64.
func NewMarkerMatcher(texts ...string) *Matcher {
	var secrets []Secret
	for _, text := range texts {
		secrets = append(secrets, Secret{text, text})
	}
	return newMatcher(secrets, 1, 3)
}

func newMatcher(secrets []Secret, minLength, base64Depth int) *Matcher {
	m, found := &Matcher{minLength: minLength}, map[string]*pattern{}
	for _, secret := range secrets {
		if !m.longEnough(secret.Text) {
			m.TooShort = append(m.TooShort, secret.Name)
			continue
		}
		// YAML takes these for line breaks, and indents what follows them.
		indented := strings.ContainsAny(secret.Text, "\u0085\u2028\u2029")
		for _, form := range forms(secret.Text, minLength, base64Depth) {
			if m.longEnough(form) {
				addPatterns(found, secret.Name, form, indented || strings.ContainsAny(form, " \t"))
			}
		}
	}
	m.patterns = slices.SortedFunc(maps.Values(found), func(a, b *pattern) int { return strings.Compare(a.skeleton, b.skeleton) })
	anchors := make([]string, len(m.patterns))
	for i, p := range m.patterns {
		anchors[i] = string(fold(nil, []byte(p.skeleton[:min(len(p.skeleton), anchorLength)])))
	}
	m.anchors, _ = ahocorasick.NewBuilder().AddStrings(distinct(anchors)).Build() // it fails only without patterns
	return m
}

var classes = func() (of [256]byte) {
	for c := range of {
		of[c] = byte(c % anchorClasses)
	}
	return of
}()

func fold(to, text []byte) []byte {
	to = append(to, text...)
	for i, c := range to {
		to[i] = classes[c]
	}
	return to
}

// longEnough also rules out a text that is mostly spaces, whose skeleton would be found everywhere.
func (m *Matcher) longEnough(text string) bool {
	return utf8.RuneCountInString(text) >= m.minLength && 2*len(skeletonOf(text)) >= m.minLength
}

func addPatterns(found map[string]*pattern, name, form string, spaced bool) {
	skeleton := skeletonOf(form)
	// The pieces overlap, so that their matches join up.
	for start := 0; start == 0 || start+1 < len(skeleton); start += pieceLength - 1 {
		end := min(start+pieceLength, len(skeleton))
		piece := skeleton[max(0, end-pieceLength):end]
		p := cmp.Or(found[piece], &pattern{skeleton: piece})
		if len(p.names) == 0 || p.names[len(p.names)-1] != name {
			p.names = append(p.names, name)
		}
		p.spaced = p.spaced || spaced
		p.escaped = p.escaped || start == 0 && form[0] == '\\'
		found[piece] = p
	}
}

// Empty reports whether there is no secret to look for.
func (m *Matcher) Empty() bool { return m.anchors == nil }

// In reports whether text holds one of the secrets.
func (m *Matcher) In(text string) bool {
	return len(m.scan([]byte(text), &skeleton{}).matches) > 0
}

// match is a secret at [start:end] of the text that was scanned.
type match struct {
	start, end int
	names      []string
}

// scanned is the result of a scan, for a text that may go on.
type scanned struct {
	matches []match // ordered by start; they can overlap
	// undecided is where the text's last part begins that may be the start of a secret.
	// It is the text's length if there is none. startLength is the length of that part's skeleton.
	undecided, startLength int
}

// scan uses s as its work space.
func (m *Matcher) scan(text []byte, s *skeleton) scanned {
	if m.Empty() {
		return scanned{undecided: len(text)}
	}
	s.reduce(text)
	result := scanned{undecided: s.unfinished}
	var starts []int
	s.folded = fold(s.folded[:0], s.bytes)
	for _, anchor := range m.anchors.FindAllOverlapping(s.folded) {
		starts = append(starts, anchor.Start)
	}
	for at := max(0, len(s.bytes)-anchorLength); at < len(s.bytes); at++ {
		starts = append(starts, at) // the text may end inside an anchor
	}
	slices.Sort(starts)
	for _, at := range slices.Compact(starts) {
		rest, start := s.bytes[at:], int(s.offsets[at])
		withEscape := len(bytes.TrimRight(text[:start], `\`))
		if result.startLength == 0 && m.mayContinue(rest) {
			result.undecided, result.startLength = withEscape, len(rest)
		}
		for p := m.longestAt(rest); p != nil; p = m.longestAt(rest[:len(p.skeleton)-1]) {
			end := int(s.offsets[at+len(p.skeleton)-1]) + 1
			if !p.spaced && isSeveralWords(text[start:end]) {
				continue // the secret "notfound" is not in "not found"
			}
			if p.escaped {
				start = withEscape
			}
			result.matches = append(result.matches, match{start, end, p.names})
			break
		}
	}
	return result
}

// position returns where text is, or would be, among the patterns.
func (m *Matcher) position(text []byte) (int, bool) {
	key := string(text[:min(len(text), pieceLength)])
	return slices.BinarySearchFunc(m.patterns, key, func(p *pattern, key string) int { return strings.Compare(p.skeleton, key) })
}

// longestAt returns the longest pattern that text starts with, or nil.
func (m *Matcher) longestAt(text []byte) *pattern {
	for len(text) > 0 {
		i, exact := m.position(text)
		if exact {
			return m.patterns[i]
		}
		if i == 0 {
			break
		}
		// Any pattern that text starts with is also a start of the one that sorts just before text.
		before, shared := m.patterns[i-1].skeleton, 0
		for shared < min(len(before), len(text)) && before[shared] == text[shared] {
			shared++
		}
		text = text[:shared]
	}
	return nil
}

// mayContinue reports whether a longer pattern starts with text.
func (m *Matcher) mayContinue(text []byte) bool {
	if len(text) >= pieceLength {
		return false
	}
	i, exact := m.position(text)
	if exact {
		i++
	}
	return i < len(m.patterns) && strings.HasPrefix(m.patterns[i].skeleton, string(text))
}

// Each calls visit with the offset of each secret in data, in order, and with the names that it has.
func (m *Matcher) Each(data []byte, visit func(offset int, names []string)) {
	const window = 1 << 20
	var work skeleton
	for start := 0; start < len(data); {
		end := min(start+window, len(data))
		found, decided := m.scan(data[start:end], &work), end-start
		if end < len(data) {
			decided = max(found.undecided, window-maxHeld)
		}
		for _, one := range found.matches {
			if one.start < decided {
				visit(start+one.start, one.names)
			}
		}
		start += decided
	}
}
