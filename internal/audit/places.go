package audit

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"google.golang.org/protobuf/encoding/protowire"
)

// Each function here names the place of each of the offsets, which are in order.

func inLines(text []byte, offsets []int) (places []string) {
	line, counted := 1, 0
	for _, offset := range offsets {
		line, counted = line+bytes.Count(text[counted:offset], []byte("\n")), offset
		places = append(places, "line "+strconv.Itoa(line))
	}
	return places
}

// inJSON gives a resource's address and the path below it, or the whole path outside any resource.
func inJSON(text []byte, offsets []int) []string {
	if len(offsets) == 0 {
		return nil
	}
	return below(gjson.Parse(string(text)), "", nil, offsets)
}

// maxPath keeps a deeply nested document from taking quadratic time.
const maxPath = 32

func below(value gjson.Result, resource string, path []string, offsets []int) (places []string) {
	if value.IsObject() {
		resource, path = addressOf(value, resource, path)
	}
	here := cmp.Or(strings.TrimSpace(resource+" "+strings.Join(path, ".")), "the document")
	if value.Type == gjson.JSON && len(path) < maxPath {
		for key, child := range value.ForEach {
			start, _ := slices.BinarySearch(offsets, child.Index)
			end, _ := slices.BinarySearch(offsets, child.Index+len(child.Raw))
			places = append(places, slices.Repeat([]string{here}, start-len(places))...) // these are in the key
			if end > start {
				places = append(places, below(child, resource, append(path, key.String()), offsets[start:end])...)
			}
			if end == len(offsets) {
				break
			}
		}
	}
	return append(places, slices.Repeat([]string{here}, len(offsets)-len(places))...)
}

// addressOf starts the path anew at an object that is a resource or one of its instances.
func addressOf(object gjson.Result, resource string, path []string) (string, []string) {
	switch {
	case resource != "" && len(path) == 2 && path[0] == "instances":
		if key := object.Get("index_key"); key.Exists() {
			resource += "[" + key.Raw + "]"
		}
		return resource, nil
	case resource != "" || len(path) < 2 || !strings.HasPrefix(path[len(path)-2], "resource") || !object.Get("mode").Exists():
		return resource, path
	case object.Get("address").Exists():
		return object.Get("address").Str, nil
	}
	// A state file spells the address out.
	parts := []string{object.Get("module").Str, object.Get("mode").Str, object.Get("type").Str, object.Get("name").Str}
	if parts[1] == "managed" {
		parts[1] = ""
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "."), nil
}

// planFields has, for each list in Terraform's plan message, what to call an element and the number of its field with the name.
var planFields = map[protowire.Number]struct {
	prefix string
	name   protowire.Number
}{2: {"var.", 1}, 3: {"", 13}, 4: {"output.", 1}, 18: {"", 13}}

// inPlan names the resource, variable or output in the protocol buffer of a saved plan.
func inPlan(plan []byte, offsets []int) (places []string) {
	eachField(plan, func(number protowire.Number, content []byte, end int) {
		for len(places) < len(offsets) && offsets[len(places)] < end {
			place := "the plan's settings"
			if list, ok := planFields[number]; ok {
				eachField(content, func(number protowire.Number, name []byte, _ int) {
					if number == list.name {
						place = list.prefix + string(name)
					}
				})
			}
			places = append(places, place)
		}
	})
	return append(places, slices.Repeat([]string{"the plan"}, len(offsets)-len(places))...)
}

// eachField visits the fields of a message that hold text or another message, until one is malformed.
func eachField(message []byte, visit func(number protowire.Number, content []byte, end int)) {
	for at := 0; at < len(message); {
		number, kind, length := protowire.ConsumeField(message[at:])
		if length < 0 {
			return
		}
		if kind == protowire.BytesType {
			content, _ := protowire.ConsumeBytes(message[at+protowire.SizeTag(number):])
			visit(number, content, at+length)
		}
		at += length
	}
}
