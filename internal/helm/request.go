package helm

import (
	"context"
	"fmt"
	"slices"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/query"
	"tfsecrets/internal/source"
)

// Request is what a user asks of the helm command.
type Request struct {
	Source        source.Source
	Route         string
	Prefix        string
	OverriddenBy  []string
	AllowUnmasked bool
}

// Result opens the files, and returns what the release takes on the chosen route.
func (r *Request) Result(ctx context.Context) (query.Result, error) {
	release, err := r.release(ctx)
	if err != nil {
		return nil, err
	}
	out, err := release.Split()
	if err != nil {
		return nil, err
	}
	result := query.Result{"warnings": out.WarningsJSON()}
	if release.Route != Sealed {
		result[r.Route] = out.EntriesJSON()
	}
	if release.Route != SetWO {
		result["values"], err = out.ValuesJSON()
	}
	return result, err
}

func (r *Request) release(ctx context.Context) (*Release, error) {
	if err := r.Source.CheckPlain(); err != nil {
		return nil, err
	}
	var prefix decrypt.Path
	if r.Prefix != "" {
		if prefix, _ = decrypt.ParsePath(r.Prefix); prefix == nil || slices.Contains(prefix, "") {
			return nil, fault.Usage("prefix is not a path of keys").Hint("write it like subchart or global.auth")
		}
	}
	var overrides []*decrypt.Node
	for i, text := range r.OverriddenBy {
		shape, err := Shape([]byte(text))
		if err != nil {
			return nil, fault.In(fmt.Sprintf("overridden_by, document %d", i+1), err)
		}
		overrides = append(overrides, shape)
	}
	release := &Release{Route: Route(r.Route), Overrides: decrypt.Merge(overrides...), AllowUnmasked: r.AllowUnmasked}

	open := r.Source.Open
	if release.Route == Sealed {
		open = r.Source.Inspect
	}
	opened, err := open(ctx)
	if err != nil {
		return nil, err
	}
	if opened.Chart != nil {
		if err := release.placeDefaults(opened, prefix); err != nil {
			return nil, err
		}
	}
	doc, err := opened.Merged()
	release.Doc = Nest(prefix, doc)
	return release, err
}
