package source

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
)

// sops takes a dotenv line as it stands, where a shell would drop an export,
// quotes and a comment. This file deals with that difference for push.

// dropExports turns each dotenv key "export KEY" into KEY. A path in select or
// pick may still spell it with the export.
func (o *Opened) dropExports() error {
	export := regexp.MustCompile(`^\s*export\s+`)
	for at, f := range o.Files {
		if f.Format() != decrypt.Dotenv {
			continue
		}
		renamed, taken := &decrypt.Node{Kind: decrypt.Map}, map[string]bool{}
		for i, key := range f.Roots[0].Keys {
			name := export.ReplaceAllString(key, "")
			if value := f.Roots[0].Items[i]; isPadding(value) && fault.Identifier(name+"="+value.Text) == fault.Hidden {
				return fault.New("a line looks like pasted base64, and would become a secret's id").Hint("give it a name with `sops edit`")
			}
			if taken[name] {
				return fault.New("%s is set twice, with and without export", fault.Identifier(name)).Hint("keep one of them with `sops edit`")
			}
			taken[name] = true
			renamed.Add(name, f.Roots[0].Items[i])
			if name != key && o.Source.mentions(key) {
				renamed.Add(key, f.Roots[0].Items[i])
			}
		}
		o.Files[at].Roots = []*decrypt.Node{renamed}
	}
	return nil
}

// isPadding reports whether value is what is left of a line of base64 after its first equals sign.
func isPadding(value *decrypt.Node) bool {
	return value.Text == "=" || value.Text == "" && !IsSecret(value)
}

func (s *Source) mentions(key string) bool {
	for _, text := range append(slices.Collect(maps.Values(s.Pick)), s.Select) {
		if path, _ := decrypt.ParsePath(text); slices.Contains(path, key) {
			return true
		}
	}
	return false
}

func (o *Opened) dotenvValues() map[*decrypt.Node]bool {
	values := map[*decrypt.Node]bool{}
	for _, f := range o.Files {
		if f.Format() == decrypt.Dotenv {
			for _, value := range f.Roots[0].Items {
				values[value] = true
			}
		}
	}
	return values
}

// dotenvSurprise says what a value holds that a shell would have dropped, or "".
func dotenvSurprise(value string) string {
	quoted := len(value) > 1 && strings.ContainsAny(value[:1], `"'`) && strings.HasSuffix(strings.TrimSpace(value), value[:1])
	switch {
	case quoted:
		return "the value goes in with the quotes around it, since sops keeps them in a dotenv file"
	case strings.Contains(value, " #"), strings.Contains(value, "\t#"):
		return "the value goes in with what looks like a # comment after it, since sops keeps that in a dotenv file"
	case strings.HasSuffix(value, "\r"):
		return "the value goes in with a carriage return at its end, since the file had Windows line ends when it was encrypted"
	}
	return ""
}

// dotenvContent is a value as a shell would read it, without its quotes or a comment after it.
func dotenvContent(value string) string {
	value = strings.TrimSpace(value)
	if strings.IndexAny(value, `"'`) == 0 && strings.LastIndexByte(value, value[0]) > 0 {
		return value[1:strings.LastIndexByte(value, value[0])]
	}
	content, _, _ := strings.Cut(value, " #")
	return content
}
