package source

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"tfsecrets/decrypt"
	"tfsecrets/internal/chart"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
)

// parallelFiles bounds how many files are open, and so how many key service calls are under way.
const parallelFiles = 32

// Opened is a source whose files have been read.
type Opened struct {
	Source *Source
	Files  []File
	// Chart is the chart that the files came from, or nil.
	Chart *chart.Chart
}

// File is one file of the source.
type File struct {
	*decrypt.Document
	// Owner is the chart whose own values.yaml it is, or nil.
	Owner *chart.Chart
}

// Open decrypts all files at once, and reports every one that fails.
func (s *Source) Open(ctx context.Context) (*Opened, error) {
	keyring := decrypt.NewKeyring(s.Identity)
	return s.load(ctx, func(f decrypt.File) (*decrypt.Document, error) { return keyring.Open(ctx, f) })
}

// Inspect is Open without a key: encrypted values are left empty.
func (s *Source) Inspect(ctx context.Context) (*Opened, error) { return s.load(ctx, decrypt.Inspect) }

func (s *Source) load(ctx context.Context, parse func(decrypt.File) (*decrypt.Document, error)) (*Opened, error) {
	o, names := &Opened{Source: s}, s.Files.Paths
	switch {
	case s.Content != "":
		names = []string{"content"}
	case s.Chart.Chart != "":
		var err error
		if o.Chart, err = chart.Open(ctx, s.Chart); err != nil {
			return nil, err
		}
		if len(names) == 0 {
			names = []string{chart.Values}
		}
	}
	o.Files = make([]File, len(names))
	failures := make([]error, len(names))
	var group errgroup.Group
	group.SetLimit(parallelFiles)
	for i, name := range names {
		group.Go(func() error {
			defer fault.Recover(&failures[i])
			member, err := o.read(name)
			if err == nil {
				o.Files[i].Owner = member.Owner
				o.Files[i].Document, err = parse(decrypt.File{Name: name, Data: member.Data, Format: decrypt.Format(s.Format)})
			}
			if err != nil {
				failures[i] = fault.In(fault.Name(name), err)
			}
			return nil
		})
	}
	_ = group.Wait() // failures has them all
	return o, errors.Join(failures...)
}

func (o *Opened) read(name string) (chart.Member, error) {
	switch {
	case o.Source.Content != "":
		return chart.Member{Data: []byte(o.Source.Content)}, nil
	case o.Chart != nil:
		member, err := o.Chart.Read(name)
		if err == nil && len(o.Source.Files.Paths) == 0 && !decrypt.LooksEncrypted(member.Data) {
			err = fault.New("the chart's file is not encrypted with sops").Hint("%s", o.Chart.Offer())
		}
		return member, err
	}
	data, err := input.File(name, input.MaxFile)
	if err != nil && fault.Name(name) == fault.Hidden {
		err = fault.New("file takes a path").Hint("give the path, or pass the encrypted text as content")
	}
	return chart.Member{Data: data}, err
}
