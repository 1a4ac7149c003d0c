package decrypt

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/config"
	sopsyaml "github.com/getsops/sops/v3/stores/yaml"
	"go.yaml.in/yaml/v3"

	"tfsecrets/internal/fault"
)

// maxAliased bounds what a file's aliases may expand to, in bytes.
const maxAliased = 4 << 20

var errAliases = fault.New("its YAML aliases refer to themselves or expand too far").
	Hint("sops never writes an alias; " + restoreHint)

func yamlStore() *sopsyaml.Store { return sopsyaml.NewStore(&config.YAMLStoreConfig{}) }

func loadYAML(text []byte) (sops.TreeBranches, error) {
	if err := checkAliases(text); err != nil {
		return nil, err
	}
	// sops checks the first document for duplicate keys in quadratic time, so
	// an empty one goes first; checkShape does that job for all of them.
	padding := emptyDocument(text)
	branches, err := loadLifted(yamlStore(), padding, text)
	if err != nil {
		return nil, yamlSyntax(err, bytes.Count(padding, []byte("\n")))
	}
	// A stray "---" adds a document of at most comments, and a document that
	// sops wrote has at least its metadata.
	var kept sops.TreeBranches
	var comments sops.TreeBranch
	for _, branch := range branches {
		if !slices.ContainsFunc(branch, func(item sops.TreeItem) bool { return !isComment(item.Key) }) {
			comments = append(comments, branch...)
			continue
		}
		if len(comments) > 0 {
			branch, comments = append(comments, branch...), nil
		}
		kept = append(kept, branch)
	}
	return kept, nil
}

func emptyDocument(text []byte) []byte {
	for line := range bytes.Lines(text) {
		if line[0] == '%' {
			return []byte("{}\n...\n") // a directive, which "---" must follow
		}
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			break
		}
	}
	return []byte("{}\n---\n")
}

func yamlSyntax(err error, added int) error {
	if strings.Contains(err.Error(), "exceeded max depth") {
		return errTooDeep
	}
	line := 0
	if m := regexp.MustCompile(`^(?:Error unmarshaling input YAML: )?yaml: line (\d+):`).FindStringSubmatch(err.Error()); m != nil {
		line, _ = strconv.Atoi(m[1])
		line -= added
	}
	return syntaxError{line}
}

// checkAliases runs before sops's loader, which follows aliases without a
// bound: a cycle overflows the stack, and that cannot be recovered from.
func checkAliases(text []byte) error {
	if !bytes.Contains(text, []byte("*")) || !bytes.Contains(text, []byte("&")) {
		return nil
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	aliases := aliasMeter{sizes: map[*yaml.Node]int{}}
	for {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return yamlSyntax(err, 0)
		}
		if aliases.measure(&doc); aliases.total > maxAliased {
			return errAliases
		}
	}
}

type aliasMeter struct {
	sizes map[*yaml.Node]int // of the anchors that are complete
	total int
}

func (m *aliasMeter) measure(n *yaml.Node) int {
	if m.total > maxAliased {
		return 0
	}
	if n.Kind == yaml.AliasNode {
		size, complete := m.sizes[n.Alias]
		if !complete {
			size = maxAliased + 1 // the alias is inside its own anchor
		}
		m.total += size
		return size
	}
	size := 32 + len(n.Value) + len(n.HeadComment) + len(n.LineComment) + len(n.FootComment)
	for _, child := range n.Content {
		size += m.measure(child)
	}
	if n.Anchor != "" {
		m.sizes[n] = size
	}
	return size
}
