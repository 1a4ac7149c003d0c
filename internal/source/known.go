package source

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"tfsecrets/decrypt"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
	"tfsecrets/internal/leak"
	"tfsecrets/internal/query"
)

// Known names the sops files whose secrets are to be looked for in other text.
type Known struct {
	Files, Dirs []string
	Identity    decrypt.Identity
}

// Secrets decrypts the files, and returns each encrypted value. The files are not
// merged, since a value that another file overrides is a secret all the same.
func (k *Known) Secrets(ctx context.Context) ([]leak.Secret, error) {
	paths := slices.Clone(k.Files)
	for _, dir := range k.Dirs {
		found, err := sopsFilesIn(dir)
		if err != nil {
			return nil, fault.In("dir "+fault.Name(dir), err)
		}
		paths = append(paths, found...)
	}
	if len(paths) == 0 {
		return nil, query.Missing("file or dir", "name the sops files whose secrets to look for, as in --file secrets.yaml")
	}
	opened, err := (&Source{Files: query.Paths{Paths: paths}, Identity: k.Identity}).open(ctx, true)
	if err != nil {
		return nil, err
	}
	var secrets []leak.Secret
	for _, file := range opened.Files {
		for _, root := range file.Roots {
			if err := CheckSize(root); err != nil {
				return nil, err
			}
			for path, leaf := range root.Leaves() {
				if !IsSecret(leaf) {
					continue
				}
				secret := leak.Secret{Name: decrypt.LoneValue, Text: leaf.Text}
				if len(path) > 0 {
					secret.Name = path.Label()
				}
				if leaf.Kind == decrypt.Bool {
					secret.Text = "" // true and false are in every log, whatever the minimum length
				}
				if secrets = append(secrets, secret); file.Format() == decrypt.Dotenv && dotenvContent(leaf.Text) != leaf.Text {
					secrets = append(secrets, leak.Secret{Name: secret.Name, Text: dotenvContent(leaf.Text)})
				}
			}
		}
	}
	return secrets, nil
}

// downloads are folders that hold other people's files, or copies of the user's.
var downloads = []string{".git", ".terraform", ".terragrunt-cache", "node_modules"}

func sopsFilesIn(dir string) (paths []string, err error) {
	dir = input.Home(dir)
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fault.New("cannot list %s: %s", fault.Name(name), input.Reason(err)).Hint("check that it is a folder, and its permissions")
		}
		if entry.IsDir() && slices.Contains(downloads, entry.Name()) {
			return fs.SkipDir
		}
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > input.MaxFile {
			return nil //nolint:nilerr // a broken link is no sops file
		}
		data, err := input.File(path, input.MaxFile)
		if isSopsFile(data) {
			paths = append(paths, path)
		}
		return fault.In(fault.Name(name), err)
	})
	if err == nil && paths == nil {
		err = fault.New("has no sops file, so nothing would be looked for").Hint("check the path")
	}
	return paths, err
}

// isSopsFile leaves out JSON that only quotes a sops file, as a state file or a JSON log can.
func isSopsFile(data []byte) bool {
	text := bytes.TrimSpace(input.Text(data))
	return decrypt.LooksEncrypted(data) && (text[0] != '{' || gjson.GetBytes(text, "sops").Exists())
}
