package source

import (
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
)

// Output says in which form Decrypt gives the document.
type Output struct {
	Form   string
	Base64 bool
}

// Decrypt returns the document as strings that Terraform will not alter.
func (s *Source) Decrypt(ctx context.Context, out Output) (query.Result, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	if out.Form == Raw && (s.Narrowed() || len(s.Files.Paths) > 1 || s.Files.Names != nil) {
		return nil, fault.Usage("output = raw gives one whole file").Hint("use output = json with select, pick or several files")
	}
	opened, err := s.open(ctx, true)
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
		result, err = s.flatten(doc)
	}
	if out.Base64 {
		for key, value := range result {
			result[key] = base64.StdEncoding.EncodeToString([]byte(value))
		}
	}
	return result, err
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
			if why := tftext.Altered(key); why != "" && (!out.Base64 || out.Form == Flat) {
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

func (s *Source) flatten(doc *decrypt.Node) (query.Result, error) {
	switch {
	case doc.Kind == decrypt.Map && len(doc.Items) == 0 && s.Select == "":
		return query.Result{}, nil
	case s.Pick == nil:
		return doc.Flatten(), nil
	}
	result := query.Result{}
	for i, name := range doc.Keys {
		for path, text := range doc.Items[i].Flatten() {
			// A picked name is the user's own word, so it is not escaped.
			key := name
			if len(doc.Items[i].Items) > 0 {
				key += "." + strings.TrimPrefix(path, "@this.")
			}
			if _, taken := result[key]; taken {
				return nil, fault.Usage("pick gives two values the key %s", fault.Name(key)).Hint("choose names without dots")
			}
			result[key] = text
		}
	}
	return result, nil
}
