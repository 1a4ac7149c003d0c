package decrypt

import (
	"bytes"
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/stores"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
)

// maxDepth bounds nesting, and with it every recursion in this program.
const maxDepth = 200

var errTooDeep = fault.New("nested too deeply: the limit is %d levels", maxDepth).Hint("flatten the document, or encrypt it as binary")

// sealedFile is a parsed file that is still encrypted.
type sealedFile struct {
	sops.Tree
	format        Format
	notUTF8       bool
	helmMergeKeys bool
}

func load(f File) (*sealedFile, error) {
	if len(f.Data) > input.MaxFile {
		return nil, input.TooLarge(input.MaxFile)
	}
	text := input.Text(f.Data)
	if !bytes.Contains(text, []byte("\n")) && bytes.Contains(text, []byte("\r")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	found := formatOfContent(text)
	format := cmp.Or(f.Format, found, formatOfName(f.Name))
	// Parsing a large plain file takes far longer than seeing that it cannot have sops's metadata.
	if !bytes.Contains(text, []byte(encPrefix)) || !bytes.Contains(text, []byte(stores.SopsMetadataKey)) {
		return nil, explain(text, format, found, errNoMetadata)
	}
	s, err := parse(text, format)
	if err != nil {
		return nil, explain(text, format, found, err)
	}
	s.notUTF8, s.helmMergeKeys = !utf8.Valid(text), f.HelmMergeKeys
	if s.format == JSON && s.notUTF8 {
		return nil, errNotUTF8 // the loader has replaced the bytes
	}

	onlyData := len(s.Branches[0]) == 1 && s.Branches[0][0].Key == "data" && isString(s.Branches[0][0].Value)
	switch {
	case f.Format == Binary && !onlyData:
		return nil, fault.New("was not encrypted as binary").Hint("leave format out")
	case f.Format == "" && s.format == JSON && onlyData && !strings.HasSuffix(strings.ToLower(f.Name), ".json"):
		s.format = Binary
	}
	return s, nil
}

func parse(text []byte, format Format) (*sealedFile, error) {
	var (
		branches sops.TreeBranches
		opts     stores.MetadataOpts
		err      error
	)
	switch format {
	case YAML:
		branches, err = loadYAML(text)
	case JSON, Binary:
		branches, err = loadJSON(text)
	case Dotenv:
		opts.Flatten = stores.MetadataFlattenFull
		branches, err = loadDotenv(text)
	case INI:
		opts = stores.MetadataOpts{Flatten: stores.MetadataFlattenBelowTop, EscapeNewlines: true}
		branches, err = loadINI(text)
	default:
		return nil, fault.Usage("unknown format").Hint("use yaml, json, dotenv, ini or binary")
	}
	if err != nil {
		return nil, err
	}
	if err := checkShape(branches, format); err != nil {
		return nil, err
	}
	if err := mendMetadata(branches, format); err != nil {
		return nil, err
	}
	branches, meta, err := stores.ExtractMetadata(branches, opts)
	if errors.Is(err, sops.MetadataNotFound) {
		return nil, errNoMetadata
	}
	if err != nil {
		return nil, fault.New("its sops metadata is damaged or incomplete").Hint(restoreHint)
	}
	return &sealedFile{Tree: sops.Tree{Branches: branches, Metadata: meta}, format: format}, nil
}

func isString(v any) bool {
	_, ok := v.(string)
	return ok
}
