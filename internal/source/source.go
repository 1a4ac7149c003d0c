// Package source turns files, text and charts into the one document that a
// command works on: it opens them, combines them and selects from the result.
package source

import (
	"maps"
	"slices"
	"strings"

	"tfsecrets/decrypt"
	"tfsecrets/internal/chart"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/query"
)

// Source says where the document comes from, and which part of it is wanted.
type Source struct {
	Files    query.Paths
	Content  string
	Chart    chart.Reference
	Format   string
	Select   string
	Pick     map[string]string
	Identity decrypt.Identity

	// ChartDefaults opens the encrypted values.yaml files in Chart. Files are then on disk.
	ChartDefaults bool
	// HelmMergeKeys reads << as Helm does.
	HelmMergeKeys bool
}

// Given reports whether anything to open was named. An empty list of files counts.
func (s *Source) Given() bool {
	return s.Files.Given || s.Content != "" || s.Chart.Chart != ""
}

// Narrowed reports whether only a part of the document is wanted.
func (s *Source) Narrowed() bool { return s.Select != "" || s.Pick != nil }

// Check refuses options that cannot work, before any key is used.
func (s *Source) Check() error {
	switch {
	case s.Chart.Chart == "" && s.Chart != chart.Reference{}:
		return query.Missing("chart", "repository and chart_version say where a chart is, so give its name too")
	case !s.Given():
		return query.Missing("one of file, content and chart", "name the sops file, as in --file secrets.yaml")
	case s.Content != "" && (len(s.Files.Paths) > 0 || s.Chart.Chart != "" && !s.ChartDefaults):
		return fault.Usage("content cannot be used together with file or chart").Hint("give the text or its path, not both")
	case s.Content != "" && len(s.Content) < 300 && !strings.ContainsAny(s.Content, "\n:="):
		return fault.Usage("content takes a sops file's text, and this looks like a path").Hint("give a path as file")
	case s.Pick != nil && (len(s.Pick) == 0 || slices.Contains(slices.Collect(maps.Values(s.Pick)), "")):
		return fault.Usage("pick is empty, or has a name without a path").Hint("give each name a path, or leave pick out to keep everything")
	}
	return nil
}

// CheckPlain is Check for a caller that must know which values were encrypted.
// Only paths of keys and indexes keep track of that.
func (s *Source) CheckPlain() error {
	if err := s.Check(); err != nil {
		return err
	}
	for _, path := range append(slices.Collect(maps.Values(s.Pick)), s.Select) {
		if _, plain := decrypt.ParsePath(path); !plain {
			return fault.Usage("select and pick take only keys and indexes here: gjson's queries and modifiers lose track of what was encrypted").
				Hint(`write a path such as db.hosts.0, with \ before any * ? | # or @ in a key`)
		}
	}
	return nil
}
