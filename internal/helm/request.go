package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/query"
	"tfsecrets/internal/source"
	"tfsecrets/internal/tftext"
)

// Request is what a user asks of the helm command.
type Request struct {
	Source        source.Source
	Values        []string
	Route         string
	Prefix        string
	OverriddenBy  []string
	AllowUnmasked bool

	// Markers adds to the result what Planned takes in a later call.
	Markers bool
	Planned map[string]string
	// KeyOptional gives the entry noKey, in place of an error, if no key opens a file.
	KeyOptional bool
}

// noKey has a name that Helm cannot parse. OpenTofu can apply the entries of a plan that was made
// without the key, and the provider must then fail before it deploys markers as the secrets.
var noKey = Entry{Name: "tfsecrets had no key during the plan; apply again[]", Type: typeString}

// Result opens the files, and returns what the release takes on the chosen route.
func (r *Request) Result(ctx context.Context) (query.Result, error) {
	in, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	route := Route(r.Route)
	var release *Release
	// What can be found wrong without a key is found first.
	if route == Sealed || len(in.values.Paths) > 0 || r.KeyOptional {
		if release, err = in.release(in.loaded.Inspect()); err != nil {
			return nil, err
		}
	}
	keyless := false
	if route != Sealed {
		opened, err := in.release(in.loaded.Open(ctx))
		if keyless = r.KeyOptional && source.OnlyLacksKeys(err); err != nil && !keyless {
			return nil, err
		}
		release = cmp.Or(opened, release)
	}
	release.Route, release.AllowUnmasked = route, r.AllowUnmasked
	markers := map[string]string{}
	if r.Markers || r.Planned != nil {
		collectMarkers(release.Doc, nil, markers)
	}
	if err := source.CheckPlanned(r.Planned, markers); err != nil {
		return nil, err
	}
	out, err := release.Split()
	if err != nil {
		return nil, err
	}
	if keyless {
		// Split has found what could never be sent. Its entries and its warnings about numbers come from empty values.
		out.Entries, out.Warnings = []Entry{noKey}, release.Warnings
	}
	result := query.Result{"warnings": out.WarningsJSON()}
	if route != Sealed {
		result[r.Route] = out.EntriesJSON()
	}
	if r.Markers {
		result["markers"] = tftext.JSON(markers)
		if in.loaded.Chart != nil && r.Source.ChartDefaults {
			result["chart_digest"] = in.loaded.Chart.Digest()
		}
	}
	if route != SetWO {
		result["values"], err = out.ValuesJSON()
	}
	return result, err
}

// collectMarkers takes a list with a secret as one value, since it is sent whole.
func collectMarkers(n *decrypt.Node, path decrypt.Path, markers map[string]string) {
	if n.Kind != decrypt.Map && source.HoldsSecret(n) {
		markers[path.String()] = source.Marker(n)
	}
	for i, key := range n.Keys {
		collectMarkers(n.Items[i], append(path, key), markers)
	}
}

// inputs are a request's options and files, checked and read.
type inputs struct {
	prefix    decrypt.Path
	overrides *decrypt.Node
	values    *source.Values
	loaded    *source.Loaded
	warnings  []string
}

func (r *Request) read(ctx context.Context) (in inputs, err error) {
	r.Source.HelmMergeKeys = true
	r.Source.Files.Given = r.Source.Files.Given || r.Values != nil // values alone are enough
	if err := r.Source.CheckPlain(); err != nil {
		return in, err
	}
	if r.KeyOptional && Route(r.Route) != SetWO {
		return in, fault.Usage("key_optional works only with output = set_wo").Hint("leave it out; with another output, the release would lose its secrets")
	}
	if r.Prefix != "" {
		if in.prefix, _ = decrypt.ParsePath(r.Prefix); in.prefix == nil || slices.Contains(in.prefix, "") {
			return in, fault.Usage("prefix is not a path of keys").Hint("write it like subchart or global.auth")
		}
	}
	var overrides []*decrypt.Node
	for i, text := range r.OverriddenBy {
		doc, err := source.PlainValues([]byte(text))
		if err != nil {
			return in, fault.In(fmt.Sprintf("overridden_by, document %d", i+1), err)
		}
		overrides = append(overrides, doc)
	}
	in.overrides = decrypt.Merge(overrides...)
	if in.values, err = source.ParseValues(r.Values); err != nil {
		return in, err
	}
	if in.loaded, err = r.Source.Read(ctx, in.values.Paths...); err != nil {
		return in, err
	}
	in.warnings = slices.Concat(r.pathWarnings(in.prefix), in.values.Warnings, in.loaded.Warnings)
	return in, nil
}

// pathWarnings are about options that look like a path into the chart's values, and make one odd key instead.
func (r *Request) pathWarnings(prefix decrypt.Path) (warnings []string) {
	const remedy = "; to put a secret at a path, write a reference there in values, such as ref+sops://secrets.yaml#/db/password"
	for _, name := range slices.Sorted(maps.Keys(r.Source.Pick)) {
		if strings.ContainsAny(name, ".[") {
			warnings = append(warnings, "pick makes one key named "+fault.Name(name)+", not a path"+remedy)
		}
	}
	if slices.ContainsFunc(prefix, func(key string) bool { return strings.Contains(key, "[") || strings.Trim(key, "0123456789") == "" }) {
		warnings = append(warnings, "prefix "+fault.Name(r.Prefix)+" makes only keys, and cannot index a list"+remedy)
	}
	return warnings
}

// release layers the documents as Helm does: the chart's defaults, the release's own values, and then the files.
func (in inputs) release(opened *source.Opened, openErr error) (*Release, error) {
	own, err := in.values.Resolve(opened)
	if err = errors.Join(openErr, err); err != nil {
		return nil, err
	}
	release := &Release{Overrides: in.overrides, Warnings: slices.Concat(in.warnings, opened.Warnings)}
	// A listed values.yaml is one of the files, and has to be placed before they are merged.
	if in.loaded.Chart != nil && !opened.Source.ChartDefaults {
		if _, err := release.placeDefaults(in.loaded.Chart, opened, in.prefix, own); err != nil {
			return nil, err
		}
	}
	files, err := opened.Merged()
	if err != nil {
		return nil, err
	}
	if len(opened.Files) > 0 {
		files = nest(in.prefix, files)
	}
	if files.Kind != decrypt.Map {
		return nil, fault.New("Helm values are a map, but this document is a single value or a list").
			Hint("place it under a key with prefix; a YAML file that was encrypted as binary needs `sops encrypt --input-type yaml`")
	}
	given := decrypt.Merge(own, without(files, in.overrides))
	if release.Doc = given; in.loaded.Chart != nil && opened.Source.ChartDefaults {
		defaults, err := release.placeDefaults(in.loaded.Chart, opened, nil, given)
		if err != nil {
			return nil, err
		}
		release.Doc = decrypt.Merge(defaults, given)
	}
	if release.globals != nil {
		globals := slices.Concat(release.globals, globalsIn(in.loaded.Chart, given), globalsIn(in.loaded.Chart, in.overrides))
		err = checkGlobals(globals, decrypt.Path{"global"})
	}
	return release, cmp.Or(err, source.CheckSize(release.Doc))
}
