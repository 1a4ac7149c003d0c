package decrypt

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/getsops/sops/v3"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/tftext"
)

const restoreHint = "restore the file from version control, and make changes with `sops edit`"

var (
	errNoMetadata = fault.New("not encrypted with sops: it has no sops metadata").
			Hint("encrypt it with `sops encrypt --in-place FILE`, or name the encrypted copy").Kind(ErrNotEncrypted)
	errJoined = fault.New("two sops files were joined into one").
			Hint("keep them apart and give file a list, which merges them")
	errNotUTF8 = fault.New("its text is not UTF-8: it was saved in another encoding").
			Hint("save it as UTF-8, or restore it from version control")
)

// syntaxError carries only a line number: the parsers' errors quote the line.
type syntaxError struct{ line int }

func (syntaxError) Error() string { return "syntax error" }

// explain names what happened to a file that did not load.
func explain(text []byte, format, found Format, err error) error {
	has := func(s string) bool { return bytes.Contains(text, []byte(s)) }
	bad, isSyntax := errors.AsType[syntaxError](err)
	conflict := regexp.MustCompile(`(?m)^(<{7}|>{7})( |\r?$)`)
	switch {
	case errors.Is(err, errTooDeep), errors.Is(err, errAliases):
		return err
	case len(bytes.TrimSpace(text)) == 0:
		return fault.New("is empty").Hint("restore it from version control; a command like `sops encrypt a.yaml > a.yaml` empties the file")
	case bytes.HasPrefix(text, []byte("version https://git-lfs")):
		return fault.New("is a Git LFS pointer, not the file itself").Hint("run `git lfs pull`, or turn on LFS in the checkout step")
	case (has("<<<<<<<") || has(">>>>>>>")) && conflict.Match(text):
		line := 1 + bytes.Count(text[:conflict.FindIndex(text)[0]], []byte("\n"))
		return fault.New("has an unresolved merge conflict at line %d", line).
			Hint("take one side whole (`git checkout --ours FILE`), then redo the other's change with `sops edit`")
	case has("E\x00N\x00C\x00"), has("E\x00\x00\x00N\x00"):
		return errNotUTF8
	case !has(encPrefix) && (found == "" || found == JSON || !has("lastmodified")):
		return errNoMetadata
	case found != "" && found != format && (found != JSON || format != Binary):
		return fault.New("is a sops %s file, but format says %s", found, format).Hint("leave format out")
	case !has(encPrefix):
		return fault.New("has sops metadata, but no ciphertext and no MAC").Hint(restoreHint)
	case errors.Is(err, errNoMetadata):
		return fault.New("holds sops ciphertext but no sops metadata: it was cut short, or copied in part").Hint(restoreHint)
	case !isSyntax:
		return err
	case !utf8.Valid(text):
		return errNotUTF8
	}
	where := ""
	if bad.line > 0 {
		where = fmt.Sprintf(" near line %d", bad.line)
	}
	return fault.New("is not valid %s%s: it was edited by hand or cut short", format, where).Hint(restoreHint)
}

func (s *sealedFile) macMismatch() error {
	if s.notUTF8 {
		return errNotUTF8
	}
	cause := "its MAC does not match: it was edited or reordered by hand, by a formatter or by a merge"
	mapLeaves(s.Branches, func(path Path, leaf any) any {
		if text, ok := leaf.(string); ok && tftext.Altered(text) != "" && !strings.Contains(cause, "Unicode") {
			cause += ", or a tool changed the Unicode form of " + path.Label()
		}
		return leaf
	})
	return fault.New("%s", cause).Hint(restoreHint).Kind(ErrAltered)
}

// badLeaf finds the value at which sops's walk stopped, since its error names
// the value and not the path. The walk is run again over the leaves' numbers.
func (s *sealedFile) badLeaf(cipher valueCipher) error {
	probe := &leafProbe{valueCipher: cipher}
	numbered := sops.Tree{Metadata: s.Metadata, Branches: mapLeaves(s.Branches, func(path Path, value any) any {
		probe.leaves = append(probe.leaves, numberedLeaf{leafLabel(path, value, s.format), value})
		return probeMark + strconv.Itoa(len(probe.leaves)-1)
	})}
	if _, _ = numbered.Decrypt(nil, probe); probe.failure == nil {
		return fault.New("holds a value that sops cannot have written").Hint(restoreHint)
	}
	if s.notUTF8 {
		return errNotUTF8
	}
	return probe.failure
}

const probeMark = "\x00leaf"

type numberedLeaf struct {
	name  string
	value any
}

func (l numberedLeaf) label(i int) string {
	if strings.Contains(l.name, fault.Hidden) {
		return fmt.Sprintf("entry %d, whose name may be part of a secret,", i+1)
	}
	return l.name
}

// leafLabel names a leaf of a file that was edited by hand. In dotenv and INI,
// any pasted line with an equals sign in it reads as a key and a value.
func leafLabel(path Path, value any, format Format) string {
	text, isText := value.(string)
	if isText && (format == Dotenv || format == INI) && fault.Identifier(path[len(path)-1]+"="+text) == fault.Hidden {
		return fault.Hidden
	}
	return path.Label()
}

type leafProbe struct {
	valueCipher
	leaves  []numberedLeaf
	failure error
}

func (p *leafProbe) Decrypt(number string, _ []byte, path string) (any, error) {
	var i int
	if _, err := fmt.Sscanf(number, probeMark+"%d", &i); err != nil || i < 0 || i >= len(p.leaves) {
		return sops.Comment{}, nil
	}
	err := errNotEncrypted
	if text, ok := p.leaves[i].value.(string); ok {
		_, err = p.valueCipher.Decrypt(text, nil, path)
	}
	if err != nil {
		p.failure = fault.New("the value at %s %s", p.leaves[i].label(i), err).Hint(restoreHint).Kind(ErrAltered)
	}
	return "", err
}
