package decrypt

import (
	"slices"
	"strings"
	"time"

	"github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/stores"

	"tfsecrets/internal/fault"
)

// mendMetadata restores the timestamps that a formatter respelled, and checks
// that all documents belong to one file: sops reads only the first one's metadata.
func mendMetadata(branches sops.TreeBranches, format Format) error {
	var macs []string
	for _, branch := range branches {
		for i, item := range branch {
			key, _ := item.Key.(string)
			meta, nested := item.Value.(sops.TreeBranch)
			isMetadata := nested && key == stores.SopsMetadataKey || format == Dotenv && strings.HasPrefix(key, stores.SopsPrefix)
			if !isMetadata {
				continue
			}
			branch[i].Value = mapValue(item.Value, Path{key}, mendTimestamp)
			for _, field := range meta {
				if mac, ok := field.Value.(string); ok && field.Key == "mac" {
					macs = append(macs, mac)
				}
			}
		}
	}
	if len(slices.Compact(macs)) > 1 {
		return errJoined
	}
	return nil
}

// mendTimestamp gives a time the one spelling that sops reads.
func mendTimestamp(path Path, value any) any {
	if key := path[len(path)-1]; !strings.HasSuffix(key, "lastmodified") && !strings.HasSuffix(key, "created_at") {
		return value
	}
	if text, ok := value.(string); ok {
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
			if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
				value = t
			}
		}
	}
	if t, ok := value.(time.Time); ok {
		return t.Format(time.RFC3339)
	}
	return value
}

// storedMAC decrypts the MAC, which is bound to the text of lastmodified. sops
// writes that in UTC; other programs that use its library may not.
func storedMAC(meta sops.Metadata, cipher valueCipher) (string, error) {
	for _, modified := range []time.Time{meta.LastModified.UTC(), meta.LastModified} {
		value, _ := cipher.Decrypt(meta.MessageAuthenticationCode, nil, modified.Format(time.RFC3339))
		if mac, _ := value.(string); mac != "" {
			return mac, nil
		}
	}
	return "", fault.New("its MAC cannot be read: the sops metadata was edited, or merged from two versions of the file").
		Hint(restoreHint).Kind(ErrAltered)
}
