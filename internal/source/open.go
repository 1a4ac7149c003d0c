package source

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"tfsecrets/decrypt"
	"tfsecrets/internal/chart"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
)

// parallelFiles bounds how many files are parsed at once, and so how many key service calls are under way.
const parallelFiles = 32

// Loaded is a source whose files have been read, each once, but not parsed.
type Loaded struct {
	source *Source
	// Chart is the chart that was named, or nil.
	Chart *chart.Chart
	// Warnings are about a chart that could not be read.
	Warnings []string

	all             []*stored
	onDisk          map[string]*stored
	files, defaults []*stored
	size            int
}

// stored is one file as it was read. err is kept so that all failures can be reported together.
type stored struct {
	decrypt.File
	owner *chart.Chart
	err   error
}

// Opened is a source whose files have been parsed.
type Opened struct {
	Source *Source
	Files  []File
	// Defaults are the chart's encrypted values.yaml files, if the source asked for them.
	Defaults []File
	// Warnings are about merge keys that Helm reads in its own way.
	Warnings []string

	referenced map[string]parsed
}

// File is one file of the source.
type File struct {
	decrypt.Document
	// Owner is the chart whose own values.yaml it is, or nil.
	Owner *chart.Chart
}

type parsed struct {
	doc *decrypt.Document
	err error
}

// Read reads the source's files, and those at the further paths.
func (s *Source) Read(ctx context.Context, further ...string) (*Loaded, error) {
	l := &Loaded{source: s, onDisk: map[string]*stored{}}
	if err := l.openChart(ctx); err != nil {
		return nil, err
	}
	switch {
	case s.Content != "":
		l.files = append(l.files, l.keep("content", chart.Member{Data: []byte(s.Content)}, nil))
	case s.ChartDefaults || l.Chart == nil:
		for _, path := range s.Files.Paths {
			l.files = append(l.files, l.fromDisk(path))
		}
	case len(s.Files.Paths) == 0:
		member, err := l.Chart.Read(chart.Values)
		if err == nil && !decrypt.LooksEncrypted(member.Data) {
			err = fault.New("the chart's file is not encrypted with sops").Hint("%s", l.Chart.Offer())
		}
		l.files = append(l.files, l.keep(chart.Values, member, err))
	default:
		for _, name := range s.Files.Paths {
			member, err := l.Chart.Read(name)
			l.files = append(l.files, l.keep(name, member, err))
		}
	}
	for _, f := range l.files {
		f.Format = decrypt.Format(s.Format)
	}
	for _, path := range further {
		l.fromDisk(path)
	}
	if l.size > maxTotal {
		return nil, errTotal
	}
	return l, nil
}

func (l *Loaded) openChart(ctx context.Context) (err error) {
	ref := l.source.Chart
	if ref.Chart == "" || l.source.ChartDefaults && !ref.Readable() {
		return nil
	}
	l.Chart, err = chart.Open(ctx, ref)
	if !l.source.ChartDefaults {
		return err
	}
	// The provider may have a login that we lack, and most charts have nothing to decrypt.
	if err != nil && ref.InRegistry() && ctx.Err() == nil {
		failure := fault.Of(err)
		l.Warnings = append(l.Warnings, failure.Cause+", so any encrypted values.yaml in it stays encrypted; "+failure.Next)
		return nil
	}
	if err != nil {
		return err
	}
	for _, each := range l.Chart.All() {
		if each.Encrypted(chart.Values) {
			member, err := each.Read(chart.Values)
			l.defaults = append(l.defaults, l.keep(each.Path(chart.Values), member, err))
		}
	}
	return nil
}

func (l *Loaded) keep(name string, member chart.Member, err error) *stored {
	f := &stored{decrypt.File{Name: name, Data: member.Data, HelmMergeKeys: l.source.HelmMergeKeys}, member.Owner, err}
	l.all, l.size = append(l.all, f), l.size+len(member.Data)
	return f
}

func (l *Loaded) fromDisk(path string) *stored {
	if l.size > maxTotal {
		return &stored{} // Read refuses the call, so no more is read
	}
	if l.onDisk[samePath(path)] == nil {
		data, err := input.File(path, input.MaxFile)
		if err != nil && fault.Name(path) == fault.Hidden {
			err = fault.New("file takes a path").Hint("give the path, or pass the encrypted text as content")
		}
		l.onDisk[samePath(path)] = l.keep(path, chart.Member{Data: data}, err)
	}
	return l.onDisk[samePath(path)]
}

// samePath makes a.yaml and ./a.yaml one file. It leaves .. alone, which a link can give another meaning.
func samePath(path string) string {
	if strings.Contains(path, "..") {
		return strings.TrimPrefix(path, "./")
	}
	return filepath.Clean(path)
}

// Open decrypts all files at once, and reports every one that fails.
func (l *Loaded) Open(ctx context.Context) (*Opened, error) {
	keyring := decrypt.NewKeyring(l.source.Identity)
	return l.parse(func(f decrypt.File) (*decrypt.Document, error) { return keyring.Open(ctx, f) })
}

// Inspect is Open without a key: encrypted values are left empty.
func (l *Loaded) Inspect() (*Opened, error) { return l.parse(decrypt.Inspect) }

func (l *Loaded) parse(parse func(decrypt.File) (*decrypt.Document, error)) (*Opened, error) {
	results := map[*stored]*parsed{}
	var group errgroup.Group
	group.SetLimit(parallelFiles)
	// Parsing takes many times a file's size in memory, so large files take turns.
	room := semaphore.NewWeighted(input.MaxFile)
	for _, f := range l.all {
		result := &parsed{err: f.err}
		results[f] = result
		size := int64(min(len(f.Data), input.MaxFile))
		_ = room.Acquire(context.Background(), size) // the files before it end with the call's own context
		group.Go(func() error {
			defer room.Release(size)
			if result.err == nil {
				result.doc, result.err = parse(f.File)
			}
			if result.err != nil {
				result.err = fault.In(fault.Name(f.Name), result.err)
			}
			return nil
		})
	}
	_ = group.Wait() // results has the failures

	o := &Opened{Source: l.source, referenced: map[string]parsed{}}
	var failures []error
	collect := func(files []*stored) (opened []File) {
		for _, f := range files {
			if failures = append(failures, results[f].err); results[f].err == nil {
				opened = append(opened, File{*results[f].doc, f.owner})
			}
		}
		return opened
	}
	o.Files, o.Defaults = collect(l.files), collect(l.defaults)
	for path, f := range l.onDisk {
		o.referenced[path] = *results[f]
	}
	for _, f := range l.all {
		o.warnOfMergeKeys(f.Name, results[f].doc)
	}
	return o, errors.Join(failures...)
}

func (o *Opened) warnOfMergeKeys(name string, doc *decrypt.Document) {
	if doc == nil {
		return
	}
	for _, path := range doc.Overridden {
		o.Warnings = append(o.Warnings, fault.Name(name)+": "+path.Label()+" is replaced by the << after it, as Helm reads it; "+
			"move the << above that key to keep the key's own value")
	}
}

// open reads and decrypts a source that has no references. Without a key, it only inspects it.
func (s *Source) open(ctx context.Context, withKey bool) (*Opened, error) {
	loaded, err := s.Read(ctx)
	switch {
	case err != nil:
		return nil, err
	case withKey:
		return loaded.Open(ctx)
	}
	return loaded.Inspect()
}

// OnlyLacksKeys reports whether err says of each file in it that no key could open it.
func OnlyLacksKeys(err error) bool {
	return err != nil && !slices.ContainsFunc(fault.All(err), func(e *fault.Error) bool { return !errors.Is(e, decrypt.ErrNoKey) })
}
