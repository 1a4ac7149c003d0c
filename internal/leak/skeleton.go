package leak

import (
	"bytes"
	"slices"
	"strings"
)

const (
	// gutter is what Terraform draws to the left of each line of an error.
	gutter = "│"
	// maxColourCode is longer than any real one.
	maxColourCode = 32
)

// skeleton is a text without what wrapping and escaping add to it: white space,
// gutters, a plan's + and - marks, colour codes, backslashes, and the n of an escaped line break.
type skeleton struct {
	bytes   []byte
	folded  []byte  // bytes, as the automaton reads them
	offsets []int32 // of each byte, in the text
	// unfinished is where the text ends in the middle of one of those, or else its length.
	unfinished int
}

var mayBeFiller = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, '\\': true, '\x1b': true, 0xe2: true}

func skeletonOf(text string) string {
	var s skeleton
	s.reduce([]byte(" " + text)) // a + or - that stands alone at the start is a mark too
	return string(s.bytes)
}

func (s *skeleton) reduce(text []byte) {
	kept, offsets, n := slices.Grow(s.bytes[:0], len(text))[:len(text)], slices.Grow(s.offsets[:0], len(text))[:len(text)], 0
	s.unfinished = len(text)
	for i := 0; i < len(text); {
		if mayBeFiller[text[i]] {
			length, unfinished := filler(text[i:])
			if length > 0 && !unfinished {
				var mark int
				mark, unfinished = planMark(text[i+length:])
				length += mark
			}
			if unfinished {
				s.unfinished = i
			}
			if i += length; length > 0 {
				continue
			}
		}
		kept[n], offsets[n] = text[i], int32(i)
		i, n = i+1, n+1
	}
	s.bytes, s.offsets = kept[:n], offsets[:n]
}

// filler returns how many bytes at the start of text are left out of a skeleton,
// and whether the text ends before that is certain.
func filler(text []byte) (length int, unfinished bool) {
	switch text[0] {
	case '\\':
		rest := bytes.TrimLeft(text, `\`)
		return len(text) - len(bytes.TrimPrefix(rest, []byte("n"))), len(rest) == 0
	case '\x1b':
		return colourCode(text)
	case gutter[0]:
		if start := text[:min(len(text), len(gutter))]; string(start) == gutter[:len(start)] {
			return len(start), len(start) < len(gutter)
		}
		return 0, false
	}
	return 1, false
}

// planMark is filler for a + or - that stands alone. It is given the text after other filler.
func planMark(text []byte) (length int, unfinished bool) {
	if len(text) == 0 || text[0] != '+' && text[0] != '-' {
		return 0, false
	}
	rest := bytes.TrimLeft(text[1:], `\`)
	if len(rest) == 0 {
		return len(text), true
	}
	if isEscapedBreak := rest[0] == 'n' && len(rest) < len(text)-1; isEscapedBreak || strings.IndexByte(" \r\n\x1b", rest[0]) >= 0 {
		return 1, false
	}
	return 0, false
}

// colourCode is filler for a code such as ESC[1;31m.
func colourCode(text []byte) (length int, unfinished bool) {
	for i := 1; i < maxColourCode; i++ {
		switch {
		case i == len(text):
			return i, true
		case i > 1 && text[i] == 'm':
			return i + 1, false
		case i == 1 && text[i] != '[', i > 1 && (text[i] < '0' || text[i] > ';'):
			return 0, false
		}
	}
	return 0, false
}

// isSeveralWords reports whether text has a gap that no line break explains.
func isSeveralWords(text []byte) bool {
	return bytes.ContainsAny(text, " \t") && !bytes.ContainsAny(text, "\r\n") && !bytes.Contains(text, []byte(`\n`))
}
