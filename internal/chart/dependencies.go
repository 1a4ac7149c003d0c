package chart

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
)

// metadata is Chart.yaml, with requirements.yaml read over it.
type metadata struct {
	Name         string        `json:"name"`
	Version      string        `json:"version"`
	Dependencies []requirement `json:"dependencies"`
}

type requirement struct {
	Name    string            `json:"name"`
	Version string            `json:"version"`
	Alias   string            `json:"alias"`
	Imports []json.RawMessage `json:"import-values"`

	Condition string   `json:"condition"`
	Tags      []string `json:"tags"`
}

func (r requirement) matches(c *Chart) bool {
	if r.Name != c.meta.Name {
		return false
	}
	wanted, rangeErr := semver.NewConstraint(r.Version)
	version, versionErr := semver.NewVersion(c.meta.Version)
	return rangeErr == nil && versionErr == nil && wanted.Check(version)
}

// Dependency is a subchart, under one of the names that it has in its parent's values.
type Dependency struct {
	Name  string
	Chart *Chart
}

// MayBeOff reports whether path, in c's values, leads through a subchart that a condition or a tag can turn off.
func (c *Chart) MayBeOff(path decrypt.Path) bool {
	if len(path) == 0 {
		return false
	}
	switched := func(r requirement) bool {
		return cmp.Or(r.Alias, r.Name) == path[0] && (r.Condition != "" || len(r.Tags) > 0)
	}
	below := func(d Dependency) bool { return d.Name == path[0] && d.Chart.MayBeOff(path[1:]) }
	return slices.ContainsFunc(c.meta.Dependencies, switched) || slices.ContainsFunc(c.dependencies, below)
}

// Import copies the map at Child, which starts with a subchart's name, to Parent.
type Import struct{ Child, Parent decrypt.Path }

// ListsDependencies reports whether Chart.yaml or requirements.yaml has such a list.
func (c *Chart) ListsDependencies() bool { return c.meta.Dependencies != nil }

// Imports returns the chart's import-values, in order.
func (c *Chart) Imports() []Import { return c.imports }

// Dependencies pairs the subcharts with the requirements, by name and version, as Helm does.
// The error says that Helm may pair them in another way.
func (c *Chart) Dependencies() ([]Dependency, error) { return c.dependencies, c.unclear }

// pair fills in the dependencies of c and all below it. Helm applies no alias
// below a chart that lists no dependencies, and aliases says that none above does so.
func (c *Chart) pair(aliases bool) {
	aliases = aliases && c.ListsDependencies()
	byName := map[string][]*Chart{}
	for _, sub := range c.subs {
		sub.pair(aliases)
		byName[sub.meta.Name] = append(byName[sub.meta.Name], sub)
	}
	paired, names := map[*Chart]bool{}, map[string]bool{}
	add := func(d Dependency) {
		if names[d.Name] {
			c.unclear = fault.New("%s gives two subcharts the name %s, so Helm may take the values of either",
				c.Path("Chart.yaml"), fault.Name(d.Name)).Hint("give each an exact version and an alias of its own")
		}
		names[d.Name], paired[d.Chart], c.dependencies = true, true, append(c.dependencies, d)
	}
	for _, r := range c.meta.Dependencies {
		for _, sub := range byName[r.Name] {
			if aliases && r.matches(sub) {
				add(Dependency{Name: cmp.Or(r.Alias, r.Name), Chart: sub})
			}
		}
	}
	for _, sub := range c.subs {
		if !paired[sub] {
			add(Dependency{Name: sub.meta.Name, Chart: sub})
		}
	}
	for _, r := range c.meta.Dependencies {
		if aliases {
			r.Name = cmp.Or(r.Alias, r.Name)
		}
		c.imports = append(c.imports, r.imports()...)
	}
	for _, d := range c.dependencies {
		// Helm 3 edits a chart's requirements as it goes, so the second use finds them changed.
		if d.Chart.names = append(d.Chart.names, d.Name); len(d.Chart.names) == 2 && slices.ContainsFunc(d.Chart.All(), (*Chart).renames) {
			c.unclear = fault.New("%s uses a subchart twice that has aliases or import-values itself, which Helm 3 and 4 read differently",
				c.Path("Chart.yaml")).Hint("keep the subchart's values.yaml files plain, and give the secrets in a file of their own")
		}
	}
}

func (c *Chart) renames() bool {
	return slices.ContainsFunc(c.meta.Dependencies, func(r requirement) bool { return r.Alias != "" || len(r.Imports) > 0 })
}

func (r requirement) imports() (imports []Import) {
	for _, raw := range r.Imports {
		var export string
		var pair struct{ Child, Parent string }
		if json.Unmarshal(raw, &export) == nil {
			pair.Child, pair.Parent = "exports."+export, "."
		} else if json.Unmarshal(raw, &pair) != nil {
			continue
		}
		i := Import{Child: strings.Split(r.Name+"."+pair.Child, ".")}
		if pair.Parent != "." {
			i.Parent = strings.Split(pair.Parent, ".")
		}
		imports = append(imports, i)
	}
	return imports
}

// HasSubchartAt reports whether path, in c's values, is where those of a subchart at any depth begin.
func (c *Chart) HasSubchartAt(path decrypt.Path) bool {
	return len(path) == 0 || slices.ContainsFunc(c.dependencies, func(d Dependency) bool {
		return d.Name == path[0] && d.Chart.HasSubchartAt(path[1:])
	})
}

// Mounts are the paths at which the release's values reach this chart: one for each alias.
func (c *Chart) Mounts() []decrypt.Path {
	if c.parent == nil {
		return []decrypt.Path{nil}
	}
	var mounts []decrypt.Path
	for _, above := range c.parent.Mounts() {
		for _, name := range c.names {
			mounts = append(mounts, append(slices.Clip(above), name))
		}
	}
	return mounts
}
