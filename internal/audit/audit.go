// Package audit says where secrets are in a state file, a saved plan, a JSON plan or a log.
package audit

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
	"tfsecrets/internal/leak"
)

const (
	// MaxInput bounds the input, and what a saved plan unpacks to.
	MaxInput = 1 << 30
	// maxPlaces is how many places are named for one secret.
	maxPlaces = 10
)

// Search maps the name of each secret that data holds to a list of places, as text.
func Search(m *leak.Matcher, data []byte) (map[string]string, error) {
	s := &search{matcher: m, places: map[string][]string{}, more: map[string]bool{}}
	var err error
	switch {
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		err = s.archive(data)
	case len(bytes.TrimSpace(data)) == 0:
		err = fault.New("is empty, so there is nothing to audit").Hint("check that the command which wrote it has succeeded")
	default:
		err = s.text("", data)
	}
	result := map[string]string{}
	for name, places := range s.places {
		if s.more[name] {
			places = append(places, "and more")
		}
		// A secret can be a for_each key, and so a part of an address.
		result[name] = m.Redact(strings.Join(places, ", "))
	}
	return result, err
}

type search struct {
	matcher *leak.Matcher
	places  map[string][]string
	more    map[string]bool
}

// archive searches a saved plan, which is a zip file.
func (s *search) archive(data []byte) error {
	damaged := fault.New("is not a whole saved plan").Hint("save or download it again")
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return damaged
	}
	// The reader refuses a member that is larger than it says.
	budget := uint64(MaxInput)
	for _, member := range archive.File {
		if member.UncompressedSize64 > budget {
			return fault.In("unpacked", input.TooLarge(MaxInput))
		}
		budget -= member.UncompressedSize64
	}
	for _, member := range archive.File {
		r, err := member.Open()
		if err != nil {
			return damaged
		}
		content, err := input.Stream(r, MaxInput)
		if err != nil {
			return damaged
		}
		if member.Name == "tfplan" {
			s.record("tfplan: ", content, inPlan)
		} else if err := s.text(member.Name+": ", content); err != nil {
			return fault.In(fault.Name(s.matcher.Redact(member.Name)), err)
		}
	}
	return nil
}

func (s *search) text(prefix string, data []byte) error {
	if !strings.HasPrefix(http.DetectContentType(data), "text/") {
		return fault.New("is not text, so a secret in it might not be found").
			Hint("unpack or decompress it, and audit each file that it holds")
	}
	text := input.Text(data)
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) || !json.Valid(text) {
		s.record(prefix, text, inLines)
		return nil
	}
	if gjson.GetBytes(text, "encryption_version").Exists() {
		return fault.New("is encrypted by OpenTofu, so no secret could be found in it").
			Hint("pipe `tofu show -json`, with the plan's name if it is one, into --input -")
	}
	s.record(prefix, text, inJSON)
	return nil
}

// record finds the secrets in data. locate names the place of each offset; it gets them in order.
func (s *search) record(prefix string, data []byte, locate func(data []byte, offsets []int) []string) {
	var offsets []int
	var names [][]string
	counts := map[string]int{}
	s.matcher.Each(data, func(offset int, found []string) {
		wanted := false
		for _, name := range found {
			// One place can have many matches, such as the lines of a key.
			counts[name]++
			wanted = wanted || counts[name] <= 100*maxPlaces
		}
		if wanted {
			offsets, names = append(offsets, offset), append(names, found)
		}
	})
	for i, place := range locate(data, offsets) {
		for _, name := range names[i] {
			switch {
			case slices.Contains(s.places[name], prefix+place):
			case len(s.places[name]) < maxPlaces:
				s.places[name] = append(s.places[name], prefix+place)
			default:
				s.more[name] = true
			}
		}
	}
}
