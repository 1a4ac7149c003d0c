package source

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
)

// PlainValues reads a values document with Helm's own YAML library.
func PlainValues(text []byte) (*decrypt.Node, error) {
	values := map[string]any{}
	err := yaml.Unmarshal(input.Text(text), &values, func(d *json.Decoder) *json.Decoder {
		d.UseNumber()
		return d
	})
	if err != nil {
		return nil, fault.Usage("is not a YAML map").Hint(`give the text of a values file, as in file("values.yaml"), not its path`)
	}
	return nodeOf(values), nil
}

// hasLaterDocument reports whether text goes on after the one document that PlainValues reads.
func hasLaterDocument(text string) bool {
	decoder := yamlv3.NewDecoder(strings.NewReader(text))
	for first := true; ; first = false {
		var doc yamlv3.Node
		if err := decoder.Decode(&doc); err != nil {
			return !first && !errors.Is(err, io.EOF)
		}
		if !first && doc.Content[0].Tag != "!!null" {
			return true
		}
	}
}

func nodeOf(v any) *decrypt.Node {
	switch v := v.(type) {
	case map[string]any:
		n := &decrypt.Node{Kind: decrypt.Map}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			n.Add(key, nodeOf(v[key]))
		}
		return n
	case []any:
		n := &decrypt.Node{Kind: decrypt.List}
		for _, item := range v {
			n.Items = append(n.Items, nodeOf(item))
		}
		return n
	case string:
		return &decrypt.Node{Kind: decrypt.String, Text: v}
	case bool:
		return &decrypt.Node{Kind: decrypt.Bool, Text: strconv.FormatBool(v)}
	case json.Number:
		if _, err := v.Int64(); err == nil {
			return &decrypt.Node{Kind: decrypt.Int, Text: v.String()}
		}
		f, _ := v.Float64() // the YAML library has read it as one
		return &decrypt.Node{Kind: decrypt.Float, Text: strconv.FormatFloat(f, 'f', -1, 64)}
	}
	return &decrypt.Node{Kind: decrypt.Null}
}
