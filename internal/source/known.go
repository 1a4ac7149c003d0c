package source

import (
	"bytes"
	"context"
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

func sopsFilesIn(dir string) ([]string, error) {
	paths, err := sopsFilesBelow(input.Home(dir), map[string]bool{})
	if err == nil && paths == nil {
		err = fault.New("has no sops file, so nothing would be looked for").Hint("check the path")
	}
	return paths, err
}

// sopsFilesBelow follows links, since environments often share a folder that way. seen keeps it from going in circles.
func sopsFilesBelow(dir string, seen map[string]bool) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fault.New("cannot list %s: %s", fault.Name(dir), input.Reason(err)).Hint("check that it is a folder, and its permissions")
	}
	resolved, _ := filepath.Abs(dir)
	if resolved, _ = filepath.EvalSymlinks(resolved); seen[resolved] {
		return nil, nil
	}
	seen[resolved] = true
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch info, err := os.Stat(path); {
		case err != nil: // a broken link
		case info.IsDir() && !slices.Contains(downloads, entry.Name()):
			below, err := sopsFilesBelow(path, seen)
			if err != nil {
				return nil, err
			}
			paths = append(paths, below...)
		case info.Mode().IsRegular() && info.Size() <= input.MaxFile:
			data, err := input.File(path, input.MaxFile)
			if err != nil {
				return nil, fault.In(fault.Name(path), err)
			}
			if isSopsFile(path, data) {
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

// isSopsFile leaves out what only quotes a sops file, as a state file or a log can.
// It keeps a damaged one, so that the call fails and its secrets are not missed.
func isSopsFile(path string, data []byte) bool {
	text := bytes.TrimSpace(input.Text(data))
	if bytes.HasPrefix(text, []byte("<<<<<<<")) {
		_, text, _ = bytes.Cut(text, []byte("\n")) // a merge conflict
	}
	return filepath.Ext(path) != ".log" && decrypt.LooksEncrypted(text) && (text[0] != '{' || gjson.GetBytes(text, "sops").Exists())
}
