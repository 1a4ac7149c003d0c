package chart

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
)

// Member is one file of a chart.
type Member struct {
	Data []byte
	// Owner is the chart or subchart whose values.yaml this is, or nil for any other file.
	Owner *Chart
}

// Read returns a file by its path in the chart. A packed subchart's files are
// under charts/NAME/, like those of an unpacked one.
func (c *Chart) Read(name string) (Member, error) {
	owner, inner, err := c.locate(path.Clean(filepath.ToSlash(name)))
	if err != nil {
		return Member{}, err
	}
	read := owner.files[inner]
	if read == nil {
		return c.readIgnored(name)
	}
	data, err := read()
	if inner != Values {
		owner = nil
	}
	return Member{data, owner}, err
}

// readIgnored is for a secrets file that lies in the chart's folder, and that .helmignore keeps out of its package.
func (c *Chart) readIgnored(name string) (Member, error) {
	full := filepath.Join(c.dir, name)
	if _, err := os.Stat(full); err != nil || c.dir == "" || !filepath.IsLocal(name) {
		return Member{}, fault.New("the chart has no such file").Hint("%s", c.Offer())
	}
	data, err := input.File(full, input.MaxFile)
	return Member{Data: data}, err
}

func (c *Chart) locate(name string) (owner *Chart, inner string, err error) {
	rest, inCharts := strings.CutPrefix(name, "charts/")
	place, inner, _ := strings.Cut(rest, "/")
	switch subs := c.byPlace[place]; {
	case !inCharts || len(subs) == 0:
		return c, name, nil
	case len(subs) > 1:
		return nil, "", fault.New("the chart has %d subcharts of that name", len(subs)).
			Hint("name each one's file, as in %s and %s", subs[0].Path(inner), subs[1].Path(inner))
	default:
		return subs[0].locate(inner)
	}
}

// Offer is a hint that lists the chart's encrypted files.
func (c *Chart) Offer() string {
	if c.offer == "" {
		c.offer = c.listEncrypted()
	}
	return c.offer
}

func (c *Chart) listEncrypted() string {
	var names []string
	for _, each := range c.All() {
		for name := range each.files {
			if each.Encrypted(name) {
				names = append(names, each.Path(name))
			}
		}
	}
	if len(names) == 0 {
		return "it has no sops-encrypted file at all; check the chart's version and its .helmignore"
	}
	slices.Sort(names)
	return "set file to one of its encrypted files: " + fault.List(names)
}

// All returns the chart and its subcharts at any depth.
func (c *Chart) All() []*Chart {
	all := []*Chart{c}
	for _, sub := range c.subs {
		all = append(all, sub.All()...)
	}
	return all
}

// Encrypted reports whether one of the chart's own files is a sops file.
func (c *Chart) Encrypted(name string) bool { return decrypt.LooksEncrypted(c.Own(name)) }

// Path is the name of one of the chart's own files, as seen from the top chart.
func (c *Chart) Path(name string) string {
	if c.parent == nil {
		return name
	}
	return c.parent.Path("charts/" + c.place + "/" + name)
}

// Own returns one of the chart's own files, or nil if it has none that can be read.
func (c *Chart) Own(name string) []byte {
	if read := c.files[name]; read != nil {
		data, _ := read()
		return data
	}
	return nil
}

// Digest changes whenever one of the files that Helm would load does.
func (c *Chart) Digest() string {
	hash := sha256.New()
	for _, each := range c.All() {
		for _, name := range slices.Sorted(maps.Keys(each.files)) {
			fmt.Fprintf(hash, "%q %x\n", each.Path(name), sha256.Sum256(each.Own(name)))
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
