// Package chart reads files out of a Helm chart, in memory: from a folder, an
// archive or an OCI registry.
package chart

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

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
	dir   string // set for a top chart that is a folder
	meta  metadata
	offer string

	parent *Chart
	place  string // its name under charts/, as messages show it
	subs   []*Chart
	// byPlace finds the subcharts by their folder or archive, and by their name.
	byPlace map[string][]*Chart

	names        []string // its own, in its parent's values
	dependencies []Dependency
	imports      []Import
	unclear      error // set if Helm may pair the dependencies in more than one way
}

func (r Reference) location() string {
	if r.Repository != "" && !strings.HasPrefix(r.Chart, ociScheme) {
		return strings.TrimRight(r.Repository, "/") + "/" + r.Chart
	}
	return r.Chart
}

// InRegistry reports whether the chart is in an OCI registry.
func (r Reference) InRegistry() bool { return strings.HasPrefix(r.location(), ociScheme) }

// Readable reports whether the chart is in a place that Open can read. One from a classic repository is not.
func (r Reference) Readable() bool {
	_, err := os.Stat(input.Home(r.location()))
	return err == nil || r.InRegistry()
}

// Open finds and reads a chart.
func Open(ctx context.Context, ref Reference) (*Chart, error) {
	c, err := open(ctx, ref.location(), strings.TrimSpace(ref.Version))
	switch {
	case err == nil:
		c.pair(true)
	case errors.Is(ctx.Err(), context.Canceled):
		err = ctx.Err()
	}
	return c, fault.In("chart "+fault.Address(ref.location()), err)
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
		c, err := assemble(files, &budget, 0)
		if err == nil {
			c.dir = input.Home(location)
		}
		return c, err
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
	if files["Chart.yaml"] == nil {
		return nil, fault.New("has no Chart.yaml").Hint("name the chart's own folder or archive")
	}
	if depth > maxSubchartDepth {
		return nil, fault.New("has subcharts nested more than %d deep", maxSubchartDepth).Hint("check the chart for one that contains itself")
	}
	c := &Chart{files: files, byPlace: map[string][]*Chart{}}
	for _, name := range []string{"Chart.yaml", "requirements.yaml"} {
		if files[name] == nil {
			continue
		}
		if data, err := files[name](); err != nil || yaml.Unmarshal(input.Text(data), &c.meta) != nil {
			return nil, fault.New("has a %s that cannot be read", name).Hint("check it with `helm lint`")
		}
	}
	subcharts := takeSubcharts(files)
	for _, place := range slices.Sorted(maps.Keys(subcharts)) {
		inner, err := subcharts[place].unpacked(budget)
		if err != nil {
			return nil, fault.In("charts/"+place, err)
		}
		sub, err := assemble(inner, budget, depth+1)
		if err != nil {
			return nil, fault.In("charts/"+place, err)
		}
		sub.parent, sub.place = c, place
		c.subs, c.byPlace[sub.meta.Name] = append(c.subs, sub), append(c.byPlace[sub.meta.Name], sub)
	}
	for _, sub := range c.subs {
		c.byPlace[sub.place] = []*Chart{sub}
	}
	for _, sub := range c.subs {
		if strings.HasSuffix(sub.place, ".tgz") && slices.Equal(c.byPlace[sub.meta.Name], []*Chart{sub}) {
			sub.place = sub.meta.Name
		}
	}
	return c, nil
}

// takeSubcharts moves the files of each folder and archive under charts/ into a set of its own.
// An archive is the one file with no name.
func takeSubcharts(files fileSet) map[string]fileSet {
	subcharts := map[string]fileSet{}
	for name, read := range files {
		rest, ok := strings.CutPrefix(name, "charts/")
		place, inner, _ := strings.Cut(rest, "/")
		ignored := strings.HasPrefix(place, "_") || strings.HasPrefix(place, ".")
		if !ok || ignored || files["charts/"+place+"/Chart.yaml"] == nil && (inner != "" || !strings.HasSuffix(place, ".tgz")) {
			continue
		}
		if subcharts[place] == nil {
			subcharts[place] = fileSet{}
		}
		subcharts[place][inner] = read
	}
	for place, inner := range subcharts {
		for name := range inner {
			delete(files, path.Join("charts", place, name))
		}
	}
	return subcharts
}

func (files fileSet) unpacked(budget *int) (fileSet, error) {
	if files[""] == nil {
		return files, nil
	}
	archive, err := files[""]()
	if err != nil {
		return nil, err
	}
	return unpack(archive, budget)
}
