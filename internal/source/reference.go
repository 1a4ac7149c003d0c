package source

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
)

// Values are a release's own plain values. A string in them may hold references
// in the syntax of helmfile's vals: ref+sops://PATH#/KEY/KEY.
type Values struct {
	docs []*decrypt.Node
	// Paths are the files that the references name.
	Paths []string
	// Warnings are about references of other schemes.
	Warnings []string

	references map[*decrypt.Node][]reference // by the string that holds them
}

// reference is one reference, which is at [start:end] of its string.
type reference struct {
	start, end int
	file       string
	keys       decrypt.Path
	wholeFile  bool // it has no #
}

// ParseValues finds the references in YAML texts.
func ParseValues(texts []string) (*Values, error) {
	v := &Values{references: map[*decrypt.Node][]reference{}}
	if len(texts) == 0 {
		return v, nil
	}
	ours := regexp.MustCompile(`(?:secret)?ref\+sops://([^+\r\n]*)\+?`)
	anyScheme := regexp.MustCompile(`ref\+([a-z0-9]+)://`)
	// Passed on as text, a mistyped reference would be deployed as the password.
	mistyped := regexp.MustCompile(`(?i)\bref\+sops?[:/]`)
	for i, text := range texts {
		doc, err := PlainValues([]byte(text))
		if err != nil {
			return nil, fault.In(documentName(i), err)
		}
		if hasLaterDocument(text) {
			return nil, fault.Usage("%s has more YAML after a --- line, which the Helm provider would not read", documentName(i)).
				Hint("give each part as an element of its own in values")
		}
		v.docs = append(v.docs, doc)
		for path, leaf := range doc.Leaves() {
			if slices.ContainsFunc(path, ours.MatchString) {
				return nil, fault.New("%s: a key in %s is a reference", documentName(i), path.Label()).Hint("a reference can only be a value")
			}
			if mistyped.MatchString(ours.ReplaceAllString(leaf.Text, "")) {
				return nil, fault.New("%s: %s holds a mistyped reference", documentName(i), path.Label()).
					Hint("write it as ref+sops://FILE#/KEY, in lower case and with both slashes")
			}
			for _, at := range ours.FindAllStringSubmatchIndex(leaf.Text, -1) {
				r := parseReference(leaf.Text[at[2]:at[3]])
				r.start, r.end = at[0], at[1]
				v.references[leaf], v.Paths = append(v.references[leaf], r), append(v.Paths, r.file)
			}
			for _, scheme := range anyScheme.FindAllStringSubmatch(leaf.Text, -1) {
				if scheme[1] != "sops" {
					v.Warnings = append(v.Warnings, fmt.Sprintf("%s: %s holds a ref+%s reference, which is passed on as it is; "+
						"only ref+sops is resolved", documentName(i), path.Label(), scheme[1]))
				}
			}
		}
	}
	return v, nil
}

func documentName(i int) string { return "values, document " + strconv.Itoa(i+1) }

// parseReference reads what follows the scheme. As in a URL, %2B is a plus sign.
// As in a JSON pointer, ~1 is a slash in a key.
func parseReference(text string) reference {
	unescape := func(s string) string {
		if plain, err := url.PathUnescape(s); err == nil {
			return plain
		}
		return s
	}
	file, pointer, hasPointer := strings.Cut(text, "#")
	file, _, _ = strings.Cut(file, "?format=") // vals needs that, and we go by the content
	r := reference{file: unescape(file), wholeFile: !hasPointer}
	if pointer = strings.TrimPrefix(pointer, "/"); pointer != "" {
		for key := range strings.SplitSeq(pointer, "/") {
			r.keys = append(r.keys, strings.NewReplacer("~1", "/", "~0", "~").Replace(unescape(key)))
		}
	}
	return r
}

// Resolve merges the documents, with each reference replaced by what it names.
// That is never searched for further references.
func (v *Values) Resolve(o *Opened) (*decrypt.Node, error) {
	r := &resolver{values: v, opened: o, files: map[string]*referenced{}, failed: map[string]bool{}, budget: maxResult}
	docs := make([]*decrypt.Node, len(v.docs))
	for i, doc := range v.docs {
		r.document = documentName(i)
		docs[i] = r.resolve(doc, nil)
	}
	if r.budget < 0 {
		return nil, errResult
	}
	return decrypt.Merge(docs...), errors.Join(r.failures...)
}

type resolver struct {
	values   *Values
	opened   *Opened
	document string
	files    map[string]*referenced
	failed   map[string]bool // the files whose own failure has been reported
	failures []error
	budget   int // what is left of maxResult
}

// referenced is one file's documents, merged.
type referenced struct {
	root *decrypt.Node
	find func(path string) (*decrypt.Node, error)
}

func (r *resolver) resolve(n *decrypt.Node, path decrypt.Path) *decrypt.Node {
	if references := r.values.references[n]; references != nil {
		resolved, err := r.substitute(n.Text, references)
		if err != nil {
			r.failures = append(r.failures, fault.In(r.document+", at "+path.Label(), err))
		}
		return cmp.Or(resolved, n)
	}
	out := &decrypt.Node{Kind: n.Kind, Text: n.Text, Keys: n.Keys}
	for i, item := range n.Items {
		segment := strconv.Itoa(i)
		if n.Kind == decrypt.Map {
			segment = n.Keys[i]
		}
		out.Items = append(out.Items, r.resolve(item, append(path, segment)))
	}
	return out
}

// substitute returns nil for a failure that is reported elsewhere.
func (r *resolver) substitute(text string, references []reference) (*decrypt.Node, error) {
	var plain, sealed strings.Builder
	secret, copied := false, 0
	for _, ref := range references {
		target, err := r.target(ref)
		switch {
		case target == nil:
			return nil, err
		case !spend(&r.budget, target, 0):
			return nil, nil // Resolve reports it once
		case ref.start == 0 && ref.end == len(text):
			return target, nil
		case target.Kind >= decrypt.List || target.Kind == decrypt.Null:
			return nil, fault.New("%s is a map, a list or null, which cannot be part of a longer string", ref.label()).
				Hint("name a single value, or make the reference the whole string")
		}
		plain.WriteString(text[copied:ref.start] + target.Text)
		sealed.WriteString(text[copied:ref.start] + cmp.Or(target.Ciphertext, target.Text))
		secret, copied = secret || IsSecret(target), ref.end
	}
	n := &decrypt.Node{Kind: decrypt.String, Text: plain.String() + text[copied:]}
	if secret {
		n.Ciphertext = sealed.String() + text[copied:] // so its marker changes with any part of it
	}
	return n, nil
}

func (r *resolver) target(ref reference) (*decrypt.Node, error) {
	path := samePath(ref.file)
	file := r.opened.referenced[path]
	if file.err != nil && r.failed[path] {
		return nil, nil
	}
	if r.failed[path] = file.err != nil; file.err != nil {
		if _, err := os.Stat(input.Home(ref.file)); err != nil && usualStart(ref.file) != ref.file {
			return nil, fault.New("%s: no such file", fault.Name(usualStart(ref.file))).Hint("check the path. " + endWithPlus)
		}
		return nil, file.err
	}
	if r.files[path] == nil {
		root := decrypt.Merge(file.doc.Roots...)
		r.files[path] = &referenced{root, root.Selector()}
	}
	switch root := r.files[path].root; {
	case ref.wholeFile && root.Kind == decrypt.Map:
		return nil, fault.New("%s is not a binary file, so the reference needs a key", ref.label()).
			Hint("add #/KEY to it, or #/ for the whole document")
	case len(ref.keys) == 0:
		return root, nil
	}
	target, err := r.files[path].find(ref.keys.String())
	if err != nil {
		return nil, fault.New("nothing is at %s", ref.label()).Hint("%s. "+endWithPlus, fault.Of(err).Next)
	}
	return target, nil
}

const endWithPlus = "Inside a longer string, a reference must end with +"

func (r reference) label() string {
	if r.wholeFile {
		return fault.Name(r.file)
	}
	return fault.Name(r.file) + "#/" + fault.Name(usualStart(strings.Join(r.keys, "/")))
}

// usualStart cuts a path where it stops looking like one. After a missing +, the rest is the user's other text, which may be sensitive.
func usualStart(path string) string {
	unusual := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`-_./\~`, r)
	}
	if at := strings.IndexFunc(path, unusual); at >= 0 {
		return path[:at] + "..."
	}
	return path
}
