// Package chart reads files out of a Helm chart, in memory: from a folder, an
// archive or an OCI registry.
package chart

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
)

// Values is the file from which Helm takes a chart's defaults.
const Values = "values.yaml"

// Reference names a chart as helm_release does.
type Reference struct{ Chart, Repository, Version string }

// Chart is a chart with its subcharts.
type Chart struct {
	files fileSet
	meta  metadata

	parent *Chart
	places []string // the names under charts/ that reach it; the first is shown
	subs   []*Chart
}

type metadata struct {
	Name         string `json:"name"`
	Dependencies []struct {
		Name  string `json:"name"`
		Alias string `json:"alias"`
	} `json:"dependencies"`
}

// Open finds and reads a chart.
func Open(ctx context.Context, ref Reference) (*Chart, error) {
	location := ref.Chart
	if ref.Repository != "" && !strings.HasPrefix(ref.Chart, ociScheme) {
		location = strings.TrimRight(ref.Repository, "/") + "/" + ref.Chart
	}
	c, err := open(ctx, location, strings.TrimSpace(ref.Version))
	if err != nil && errors.Is(ctx.Err(), context.Canceled) {
		err = ctx.Err()
	}
	return c, fault.In("chart "+fault.Address(location), err)
}

func open(ctx context.Context, location, version string) (*Chart, error) {
	var archive []byte
	var err error
	budget := maxUnpacked
	switch info, statErr := os.Stat(input.Home(location)); {
	case strings.HasPrefix(location, ociScheme):
		archive, err = pull(ctx, strings.TrimPrefix(location, ociScheme), version)
	case strings.Contains(location, "://"):
		return nil, fault.New("only folders, .tgz files and oci:// registries can be read").Hint("fetch it with `helm pull`, and name the .tgz")
	case errors.Is(statErr, fs.ErrNotExist):
		return nil, fault.New("no such file or folder").
			Hint(`start a path with "${path.module}/"; a chart from a classic repository must first be fetched with helm pull`)
	case statErr == nil && info.IsDir():
		files, err := listFolder(input.Home(location))
		if err != nil {
			return nil, err
		}
		return assemble(files, &budget, 0)
	default:
		archive, err = input.File(location, input.MaxFile)
	}
	if err != nil {
		return nil, err
	}
	files, err := unpack(archive, &budget)
	if err != nil {
		return nil, err
	}
	return assemble(files, &budget, 0)
}

// assemble moves what is under charts/ into subcharts.
func assemble(files fileSet, budget *int, depth int) (*Chart, error) {
	read := files["Chart.yaml"]
	if read == nil {
		return nil, fault.New("has no Chart.yaml").Hint("name the chart's own folder or archive")
	}
	if depth > maxSubchartDepth {
		return nil, fault.New("has subcharts nested more than %d deep", maxSubchartDepth).Hint("check the chart for one that contains itself")
	}
	c := &Chart{files: files}
	data, err := read()
	if err != nil || yaml.Unmarshal(input.Text(data), &c.meta) != nil {
		return nil, fault.New("has a Chart.yaml that cannot be read").Hint("check it with `helm lint`")
	}
	for _, place := range subchartPlaces(files) {
		inner, err := takeSubchart(files, place, budget)
		if err != nil {
			return nil, fault.In("charts/"+place, err)
		}
		sub, err := assemble(inner, budget, depth+1)
		if err != nil {
			return nil, fault.In("charts/"+place, err)
		}
		sub.parent, sub.places = c, []string{place, sub.meta.Name}
		if strings.HasSuffix(place, ".tgz") {
			slices.Reverse(sub.places)
		}
		c.subs = append(c.subs, sub)
	}
	return c, nil
}

func subchartPlaces(files fileSet) []string {
	var places []string
	for name := range files {
		rest, ok := strings.CutPrefix(name, "charts/")
		place, inner, _ := strings.Cut(rest, "/")
		ignored := strings.HasPrefix(place, "_") || strings.HasPrefix(place, ".")
		if ok && !ignored && (inner == "Chart.yaml" || inner == "" && strings.HasSuffix(place, ".tgz")) {
			places = append(places, place)
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

func takeSubchart(files fileSet, place string, budget *int) (fileSet, error) {
	if read := files["charts/"+place]; read != nil {
		delete(files, "charts/"+place)
		archive, err := read()
		if err != nil {
			return nil, err
		}
		return unpack(archive, budget)
	}
	inner := fileSet{}
	for name, read := range files {
		if rest, ok := strings.CutPrefix(name, "charts/"+place+"/"); ok {
			inner[rest] = read
			delete(files, name)
		}
	}
	return inner, nil
}

// Member is one file of a chart.
type Member struct {
	Data []byte
	// Owner is the chart or subchart whose values.yaml this is, or nil for any other file.
	Owner *Chart
}

// Read returns a file by its path in the chart. A packed subchart's files are
// under charts/NAME/, like those of an unpacked one.
func (c *Chart) Read(name string) (Member, error) {
	owner, inner := c.locate(path.Clean(filepath.ToSlash(name)))
	read := owner.files[inner]
	if read == nil {
		return Member{}, fault.New("the chart has no such file").Hint("%s", c.Offer())
	}
	data, err := read()
	if inner != Values {
		owner = nil
	}
	return Member{data, owner}, err
}

func (c *Chart) locate(name string) (*Chart, string) {
	for _, sub := range c.subs {
		for _, place := range sub.places {
			if rest, ok := strings.CutPrefix(name, "charts/"+place+"/"); ok {
				return sub.locate(rest)
			}
		}
	}
	return c, name
}

// Offer is a hint that lists the chart's encrypted files.
func (c *Chart) Offer() string {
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
func (c *Chart) Encrypted(name string) bool {
	read := c.files[name]
	if read == nil {
		return false
	}
	data, err := read()
	return err == nil && decrypt.LooksEncrypted(data)
}

// Path is the name of one of the chart's own files, as seen from the top chart.
func (c *Chart) Path(name string) string {
	if c.parent == nil {
		return name
	}
	return c.parent.Path("charts/" + c.places[0] + "/" + name)
}

// Parent is the chart that c is a subchart of, or nil.
func (c *Chart) Parent() *Chart { return c.parent }

// Mounts are the paths at which the release's values reach this chart: one for each alias.
func (c *Chart) Mounts() []decrypt.Path {
	if c.parent == nil {
		return []decrypt.Path{nil}
	}
	var names []string
	for _, dependency := range c.parent.meta.Dependencies {
		if dependency.Name == c.meta.Name {
			names = append(names, cmp.Or(dependency.Alias, dependency.Name))
		}
	}
	if names == nil {
		names = []string{c.meta.Name}
	}
	var mounts []decrypt.Path
	for _, above := range c.parent.Mounts() {
		for _, name := range names {
			mounts = append(mounts, append(slices.Clip(above), name))
		}
	}
	return mounts
}
