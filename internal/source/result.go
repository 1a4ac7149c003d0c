package source

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strings"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/query"
	"tfsecrets/internal/tftext"
)

// The forms of a decrypted document.
const (
	Flat = "flat"
	JSON = "json"
	Raw  = "raw"
	// Sealed is Flat with a marker in place of each value. It needs no key.
	Sealed = "sealed"
)

// Output says in which form Decrypt gives the document.
type Output struct {
	Form   string
	Base64 bool
	// Planned is the result that a plan got in the form Sealed.
	Planned map[string]string
}

// Decrypt returns the document as strings that Terraform will not alter.
func (s *Source) Decrypt(ctx context.Context, out Output) (query.Result, error) {
	check := s.Check
	if out.Form == Sealed || out.Planned != nil {
		check = s.CheckPlain
	}
	if err := check(); err != nil {
		return nil, err
	}
	if out.Form == Raw && (s.Narrowed() || len(s.Files.Paths) > 1 || s.Files.Names != nil) {
		return nil, fault.Usage("output = raw gives one whole file").Hint("use output = json with select, pick or several files")
	}
	opened, err := s.open(ctx, out.Form != Sealed)
	if err != nil {
		return nil, err
	}
	if out.Form == Raw && len(opened.Files) == 0 {
		return query.Result{Raw: ""}, nil
	}
	doc, err := opened.Document()
	if err != nil {
		return nil, err
	}
	if err := out.checkSurvives(doc); err != nil {
		return nil, err
	}
	if out.Form == Sealed || out.Planned != nil {
		markers, err := s.flatten(doc, out.marker)
		if err == nil {
			err = CheckPlanned(out.Planned, markers)
		}
		if err != nil || out.Form == Sealed {
			return markers, err
		}
	}
	result := query.Result{}
	switch out.Form {
	case Raw:
		result[Raw], err = opened.Files[0].Raw()
		if why := tftext.Altered(result[Raw]); why != "" && !out.Base64 {
			err = errAltered("the file's text", why)
		}
	case JSON:
		result[JSON], err = doc.JSON()
	default:
		result, err = s.flatten(doc, (*decrypt.Node).Flat)
	}
	if out.Base64 {
		for key, value := range result {
			result[key] = base64.StdEncoding.EncodeToString([]byte(value))
		}
	}
	return result, err
}

// marker differs with base64, because whoever takes the value then gets another text.
func (out Output) marker(n *decrypt.Node) string {
	if out.Base64 {
		return Marker(n) + "base64"
	}
	return Marker(n)
}

// checkSurvives refuses what Terraform would alter on the way in.
func (out Output) checkSurvives(doc *decrypt.Node) error {
	var refusals []error
	for path, leaf := range doc.Leaves() {
		if why := tftext.Altered(leaf.Text); why != "" && !out.Base64 {
			if len(path) == 0 {
				path = decrypt.Path{decrypt.LoneValue}
			}
			refusals = append(refusals, errAltered(path.Label(), why))
		}
		for _, key := range path {
			// The keys of a flat result are never encoded.
			if why := tftext.Altered(key); why != "" && (!out.Base64 || out.Form == Flat || out.Form == Sealed) {
				refusals = append(refusals, fault.New("the key %s %s, so Terraform would alter it", path.Label(), why).
					Hint("rename it, or give it another name with pick"))
			}
		}
	}
	return errors.Join(refusals...)
}

func errAltered(what, why string) error {
	return fault.New("%s %s, so Terraform would alter it", what, why).Hint("set base64 = true, or leave it out with select or pick")
}

// flatten gives each leaf's text under its name in a flat result.
func (s *Source) flatten(doc *decrypt.Node, text func(*decrypt.Node) string) (query.Result, error) {
	result := make(query.Result, len(doc.Items))
	if doc.Kind == decrypt.Map && len(doc.Items) == 0 && s.Select == "" {
		return result, nil
	}
	for path, leaf := range doc.Leaves() {
		name := s.flatName(path)
		if _, taken := result[name]; taken {
			return nil, fault.Usage("pick gives two values the key %s", fault.Name(name)).Hint("choose names without dots")
		}
		result[name] = text(leaf)
	}
	return result, nil
}

func (s *Source) flatName(path decrypt.Path) string {
	switch {
	case s.Pick == nil:
		return cmp.Or(path.String(), decrypt.LoneValue)
	case len(path) == 1:
		return path[0] // a picked name is the user's own word, so it is not escaped
	}
	return path[0] + "." + strings.TrimPrefix(path[1:].String(), "@this.")
}
