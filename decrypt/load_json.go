package decrypt

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/config"
	sopsjson "github.com/getsops/sops/v3/stores/json"

	"tfsecrets/internal/fault"
)

func loadJSON(text []byte) (sops.TreeBranches, error) {
	if err := checkJSONFrame(text); err != nil {
		return nil, err
	}
	branches, err := loadLifted(sopsjson.NewStore(&config.JSONStoreConfig{}), nil, text)
	if err != nil {
		return nil, jsonSyntax(text)
	}
	return branches, nil
}

// checkJSONFrame finds what sops's loader lets through: it recurses without a
// bound, takes the end of the file for a closing brace, and ignores whatever
// follows the first object.
func checkJSONFrame(text []byte) error {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = closingQuote(text, i)
		case '{', '[':
			if depth++; depth > maxDepth {
				return errTooDeep
			}
		case '}', ']':
			if depth--; depth > 0 {
				continue
			}
			if rest := bytes.TrimSpace(text[i+1:]); bytes.Contains(rest, []byte(encPrefix)) {
				return errJoined
			} else if len(rest) > 0 {
				return jsonSyntax(text)
			}
			return nil
		}
	}
	if depth == 0 {
		return jsonSyntax(text)
	}
	return fault.New("ends too early: it was cut short, or a bracket or quote is missing").Hint(restoreHint)
}

func closingQuote(text []byte, open int) int {
	for i := open; ; {
		n := bytes.IndexByte(text[i+1:], '"')
		if n < 0 {
			return len(text)
		}
		i += n + 1
		if backslashes := i - len(bytes.TrimRight(text[:i], `\`)); backslashes%2 == 0 {
			return i
		}
	}
}

func jsonSyntax(text []byte) error {
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &struct{}{})); ok {
		return syntaxError{1 + bytes.Count(text[:max(bad.Offset-1, 0)], []byte("\n"))}
	}
	return syntaxError{}
}
