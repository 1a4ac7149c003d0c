package cli

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tfsecrets/internal/query"
	"tfsecrets/internal/source"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the docs")

// files returns the text of the repository's files that match, by path.
func files(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob("../../" + pattern)
		require.NotEmpty(t, paths, pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			texts[path] = string(text)
		}
	}
	return texts
}

func manual(t *testing.T) map[string]string {
	t.Helper()
	return files(t, "README.md", "docs/*.md", "modules/*/README.md")
}

func requireGenerated(t *testing.T, path, marker, want string) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	marker = "<!-- " + marker + " -->\n"
	before, rest, found := strings.Cut(string(text), marker)
	require.True(t, found, "%s has no %s", path, marker)
	got, after, _ := strings.Cut(rest, "<!-- end -->")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(before+marker+want+"<!-- end -->"+after), 0o644))
		return
	}
	require.Equal(t, want, got, "run `make docs`")
}

func optionTable(options []query.Option) string {
	table := "| option | value | default | meaning |\n|---|---|---|---|\n"
	for _, o := range options {
		value := o.Arg
		switch {
		case o.Choices != nil:
			value = "`" + strings.Join(o.Choices, "`, `") + "`"
		case o.Arg == "":
			value = "boolean"
		case o.Repeats:
			value += " ..."
		}
		table += fmt.Sprintf("| `%s` | %s | %s | %s |\n", o.Name, value, code(o.Default), o.Help)
	}
	return table
}

func code(s string) string {
	if s == "" {
		return ""
	}
	return "`" + s + "`"
}

func TestDocsListTheOptions(t *testing.T) {
	const page = "../../docs/commands.md"
	shared := sourceOptions(&source.Source{})
	requireGenerated(t, page, "options: source", optionTable(shared))
	for _, c := range commands() {
		own, intro := c.options, ""
		if slices.ContainsFunc(own, func(o query.Option) bool { return o.Name == "content" }) {
			intro = "It takes the source options, and:\n\n"
			own = slices.DeleteFunc(own, func(o query.Option) bool {
				return slices.ContainsFunc(shared, func(s query.Option) bool { return s.Name == o.Name })
			})
		}
		requireGenerated(t, page, "options: "+c.name, intro+optionTable(own))
	}
}

func TestDocsListTheModulesInputsAndOutputs(t *testing.T) {
	block := regexp.MustCompile(`(?ms)^(?:variable|output) "(\w+)" \{$(.*?)^\}`)
	attribute := func(body, name string) string {
		return strings.Join(regexp.MustCompile(`(?m)^  ` + name + ` += (.*)$|\z`).FindStringSubmatch(body)[1:], "")
	}
	for readme := range files(t, "modules/*/README.md") {
		sources := files(t, strings.TrimPrefix(filepath.Dir(readme), "../../")+"/*.tf")
		text := "| input | type | default | meaning |\n|---|---|---|---|\n"
		for _, m := range block.FindAllStringSubmatch(sources[filepath.Join(filepath.Dir(readme), "variables.tf")], -1) {
			fallback := code(attribute(m[2], "default"))
			if fallback == "" {
				fallback = "required"
			}
			text += fmt.Sprintf("| `%s` | `%s` | %s | %s |\n", m[1], attribute(m[2], "type"), fallback, strings.Trim(attribute(m[2], "description"), `"`))
		}
		text += "\n| output | meaning |\n|---|---|\n"
		for _, m := range block.FindAllStringSubmatch(sources[filepath.Join(filepath.Dir(readme), "outputs.tf")], -1) {
			text += fmt.Sprintf("| `%s` | %s |\n", m[1], strings.Trim(attribute(m[2], "description"), `"`))
		}
		requireGenerated(t, readme, "module", text)
		var passedOn []string
		for _, m := range block.FindAllStringSubmatch(sources[filepath.Join(filepath.Dir(readme), "arguments.tf")], -1) {
			passedOn = append(passedOn, code(m[1]))
		}
		if passedOn != nil {
			requireGenerated(t, readme, "arguments", strings.Join(passedOn, ", ")+".\n")
		}
	}
}

func TestDocsQuoteHCLFromTheExamples(t *testing.T) {
	fold := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	var examples []string
	for _, text := range files(t, "examples/terraform/*/main.tf") {
		examples = append(examples, fold(text))
	}
	for path, text := range manual(t) {
		for _, block := range regexp.MustCompile("(?s)```hcl\n(.*?)```").FindAllStringSubmatch(text, -1) {
			// The docs name a module by its git address, and the examples by its path.
			local := regexp.MustCompile(`git::\S+//(modules/[\w-]+)\?ref=[\w.]+`).ReplaceAllString(fold(block[1]), "../../../$1")
			quoted := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(local), `# \.\.\.`, ".*"))
			assert.True(t, slices.ContainsFunc(examples, quoted.MatchString), "%s has HCL that no example has:\n%s", path, block[1])
		}
	}
}

func TestDocsQuoteRealMessages(t *testing.T) {
	var program strings.Builder
	for path, text := range files(t, "decrypt/*.go", "gcpseed/*.go", "internal/*/*.go") {
		if !strings.HasSuffix(path, "_test.go") {
			program.WriteString(text)
		}
	}
	messages := regexp.MustCompile("(?m)^\\| `(.*?)` \\|").FindAllStringSubmatch(manual(t)["../../docs/troubleshooting.md"], -1)
	require.NotEmpty(t, messages)
	for _, m := range messages {
		// The subject of "is required" is filled in.
		assert.True(t, strings.Contains(program.String(), strings.TrimPrefix(m[1], "a command ")), m[1])
	}
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for path, text := range pages {
		for _, m := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := path
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(path), m[1])
			}
			_, err := os.Stat(target)
			require.NoError(t, err, path)
			if m[2] != "" {
				assert.Regexp(t, "(?im)^#+ "+strings.ReplaceAll(m[2], "-", ",?[ -]")+"$", pages[target], "%s links to %s", path, m[0])
			}
		}
	}
}
