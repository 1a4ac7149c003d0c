package chart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"helm.sh/helm/v3/pkg/ignore"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
)

const (
	// maxUnpacked bounds a chart's archives together, as Helm's own limit does.
	maxUnpacked      = 100 << 20
	maxSubchartDepth = 10
	maxFolderDepth   = 32
)

// fileSet has a chart's files by slash path. A folder's are read on demand.
type fileSet map[string]func() ([]byte, error)

// listFolder leaves out what the chart's .helmignore does. Helm reads only the top chart's.
func listFolder(root string) (fileSet, error) {
	text, _ := input.File(filepath.Join(root, ignore.HelmIgnore), input.MaxFile) // most charts have none
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, fault.New("has a %s that Helm cannot read", ignore.HelmIgnore).Hint("check it with `helm lint`; Helm does not support **")
	}
	rules.AddDefaults()
	files := fileSet{}
	return files, files.addFolder(root, "", rules)
}

// addFolder follows links as Helm does, and passes over hidden folders such as .terraform.
func (files fileSet) addFolder(dir, prefix string, rules *ignore.Rules) error {
	if strings.Count(prefix, "/") > maxFolderDepth {
		return fault.New("has folders nested more than %d deep", maxFolderDepth).Hint("check it for a link that points to its own parent")
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return fault.New("cannot list ./%s: %s", prefix, input.Reason(err)).Hint("check the folder's permissions")
	}
	for _, entry := range entries {
		full := filepath.Join(dir, entry.Name())
		info, err := os.Stat(full)
		switch {
		case err != nil: // a broken link
		case rules.Ignore(prefix+entry.Name(), info):
		case info.Mode().IsRegular():
			files[prefix+entry.Name()] = func() ([]byte, error) { return input.File(full, input.MaxFile) }
		case info.IsDir() && entry.Name() != ".git" && entry.Name() != ".terraform":
			if err := files.addFolder(full, prefix+entry.Name()+"/", rules); err != nil {
				return err
			}
		}
	}
	return nil
}

// unpack reads an archive into memory, and takes its unpacked size off budget.
func unpack(archive []byte, budget *int) (fileSet, error) {
	damaged := fault.New("is not a whole chart archive (.tgz)").Hint("package or download it again; for a Git LFS pointer, run `git lfs pull`")
	tooLarge := fault.New("unpacks to more than the limit of %d MiB", maxUnpacked>>20).Hint("check that it is the right chart; Helm refuses it too")
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, damaged
	}
	limited := &io.LimitedReader{R: unzipped, N: int64(*budget)}
	files, reader := fileSet{}, tar.NewReader(limited)
	for declared := int64(0); ; {
		header, err := reader.Next()
		switch {
		case limited.N <= 0:
			return nil, tooLarge
		case errors.Is(err, io.EOF):
			*budget = min(int(limited.N), *budget-int(declared))
			return files, nil
		case err != nil:
			return nil, damaged
		}
		// A sparse file is larger than the bytes that carry it.
		if declared += min(header.Size, maxUnpacked+1); declared > int64(*budget) {
			return nil, tooLarge
		}
		// The first segment is the chart's folder, whatever its name.
		_, name, _ := strings.Cut(path.Clean(strings.ReplaceAll(header.Name, `\`, "/")), "/")
		if header.Typeflag != tar.TypeReg || name == "" {
			continue
		}
		data := make([]byte, header.Size)
		if _, err := io.ReadFull(reader, data); err != nil && limited.N > 0 {
			return nil, damaged
		}
		files[name] = inMemory(data)
	}
}

func inMemory(data []byte) func() ([]byte, error) {
	return func() ([]byte, error) { return data, nil }
}
