package decrypt

import (
	"context"
	"errors"

	"github.com/getsops/sops/v3"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/sopskeys"
)

// File is an encrypted file as it was saved.
type File struct {
	Name   string // only helps to find the format
	Data   []byte
	Format Format // found from Data, then Name, when empty
	// HelmMergeKeys reads YAML's << as Helm does: it also replaces the keys that
	// stand before it in its map. By YAML's own rule those keys win.
	HelmMergeKeys bool
}

// Identity chooses credentials ahead of sops's usual variables.
type Identity struct {
	AgeKeyFile                string
	AWSProfile                string
	AWSRole                   string
	ImpersonateServiceAccount string
}

// Keyring opens files, loading each identity and cloud client once. It is safe
// for concurrent use.
type Keyring struct{ ring sopskeys.Ring }

// NewKeyring returns a keyring that has loaded nothing yet.
func NewKeyring(id Identity) *Keyring {
	return &Keyring{ring: sopskeys.Ring{
		AgeKeyFile: id.AgeKeyFile, AWSProfile: id.AWSProfile, AWSRole: id.AWSRole,
		ImpersonateServiceAccount: id.ImpersonateServiceAccount,
	}}
}

// Document is the content of one file.
type Document struct {
	// Roots has one node for each YAML document, and one for any other format.
	Roots []*Node
	// Overridden lists the keys that a << has replaced, with HelmMergeKeys.
	Overridden []Path

	format   Format
	branches sops.TreeBranches
}

// Format is the format that the file was read as.
func (d *Document) Format() Format { return d.format }

// Open decrypts a file and verifies its MAC.
func (k *Keyring) Open(ctx context.Context, f File) (doc *Document, err error) {
	defer fault.Recover(&err)
	sealed, err := load(f)
	if err != nil {
		return nil, err
	}
	key, err := k.ring.DataKey(ctx, sealed.Metadata)
	if err != nil {
		return nil, err
	}
	cipher, err := newCipher(key)
	if err != nil {
		return nil, err
	}
	want, err := storedMAC(sealed.Metadata, cipher)
	if err != nil {
		return nil, err
	}
	doc, mac, err := sealed.open(cipher)
	if err != nil {
		return nil, err
	}
	if mac != want {
		return nil, sealed.macMismatch()
	}
	return doc, nil
}

// Inspect reads a file's shape and clear values without a key, and so verifies
// nothing. Each encrypted leaf is an empty string with its Ciphertext set.
func Inspect(f File) (doc *Document, err error) {
	defer fault.Recover(&err)
	sealed, err := load(f)
	if err != nil {
		return nil, err
	}
	doc, _, err = sealed.open(valueCipher{})
	return doc, err
}

// open runs sops's own walk, which decides what is encrypted and computes the MAC.
func (s *sealedFile) open(cipher valueCipher) (*Document, string, error) {
	plain := sops.Tree{Metadata: s.Metadata, Branches: mapLeaves(s.Branches, nil)}
	mac, err := plain.Decrypt(nil, quietCipher{cipher})
	if err != nil {
		return nil, "", s.badLeaf(cipher)
	}
	c := &converter{format: s.format, helmMergeKeys: s.helmMergeKeys}
	roots, err := c.toNodes(plain.Branches, s.Branches)
	if errors.Is(err, errUndecrypted) {
		return nil, "", s.badLeaf(cipher)
	}
	if err != nil {
		return nil, "", err
	}
	return &Document{Roots: roots, Overridden: c.overridden, format: s.format, branches: plain.Branches}, mac, nil
}
