package tfimport

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// A place is where one state lives. Its digest is stored on secrets, so the way
// that it is computed must never change.

// locationSettings are those of each backend that say where the state is, and
// never who may read it. After an equals sign stands the variable that the backend falls back on.
var locationSettings = map[string]string{
	"azurerm":    "storage_account_name container_name key",
	"cloud":      "hostname=TF_CLOUD_HOSTNAME organization=TF_CLOUD_ORGANIZATION",
	"consul":     "path",
	"cos":        "bucket prefix key",
	"gcs":        "bucket prefix",
	"http":       "address=TF_HTTP_ADDRESS",
	"kubernetes": "namespace=KUBE_NAMESPACE secret_suffix",
	"oci":        "namespace bucket key workspace_key_prefix",
	"oss":        "bucket prefix key",
	"pg":         "conn_str=PG_CONN_STR schema_name=PG_SCHEMA_NAME",
	"remote":     "hostname organization workspaces.name workspaces.prefix",
	"s3":         "bucket key workspace_key_prefix",
}

// placeOf returns the digest of the place of an initialised folder's state.
func placeOf(dir, workspace string) string {
	backend := gjson.GetBytes(dataFile(dir, "terraform.tfstate"), "backend")
	kind, config := cmp.Or(backend.Get("type").Str, "local"), backend.Get("config")
	parts := []string{kind, workspace}
	if kind == "local" {
		path := cmp.Or(config.Get("path").Str, "terraform.tfstate")
		if workspace != "default" {
			path = cmp.Or(config.Get("workspace_dir").Str, "terraform.tfstate.d")
		}
		parts = append(parts, withoutCheckout(dir, path))
	}
	for setting := range strings.FieldsSeq(locationSettings[kind]) {
		name, variable, _ := strings.Cut(setting, "=")
		value := cmp.Or(config.Get(name).Str, os.Getenv(variable))
		if name == "address" || name == "conn_str" {
			value = withoutLogin(value)
		}
		parts = append(parts, strings.Trim(value, "/"))
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return "v1:" + hex.EncodeToString(sum[:16])
}

// withoutLogin keeps the host and the path of a URL, or of PostgreSQL's other notation.
func withoutLogin(address string) string {
	if parsed, err := url.Parse(address); err == nil && strings.Contains(address, "://") {
		// PostgreSQL names a socket in the query, beside the password.
		return parsed.Host + parsed.Query().Get("host") + parsed.Path + parsed.Query().Get("dbname")
	}
	return strings.Join(regexp.MustCompile(`\b(host|dbname)=[^\s&]+`).FindAllString(address, -1), " ")
}

// withoutCheckout names a local state by its path inside the git repository, so
// that envs/dev and envs/prod differ and two clones do not. Outside a repository
// the path stays as it was written.
func withoutCheckout(dir, path string) string {
	full := path
	if !filepath.IsAbs(path) {
		// Terragrunt works in a copy, whose name depends on the checkout's path.
		folder, _ := filepath.Abs(dir)
		folder, _, _ = strings.Cut(folder, ".terragrunt-cache")
		full = filepath.Join(folder, path)
	}
	for root := filepath.Dir(full); root != filepath.Dir(root); root = filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, ".git")); err == nil {
			path, _ = filepath.Rel(root, full) // root is above full
			break
		}
	}
	return filepath.ToSlash(filepath.Clean(path))
}
