package decrypt

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/getsops/sops/v3"

	"tfsecrets/internal/fault"
)

const (
	encPrefix = "ENC[AES256_GCM,data:"
	nonceSize = 32
)

var (
	errNotEncrypted = errors.New("is not encrypted: it was added or changed by hand")
	errMalformed    = errors.New("is not whole sops ciphertext: it was cut, wrapped or edited by hand")
	errUnauthentic  = errors.New("does not decrypt: it was edited by hand, renamed, moved, or copied from another file")
	errWrongType    = errors.New("does not have the type that it is tagged with: it was edited by hand")
)

// valueCipher is a decrypting sops.Cipher. Unlike sops's own it sets up AES
// once, needs no regexp, and keeps plaintext out of its errors. The zero value
// has no key: it checks only the form, and yields empty values.
type valueCipher struct{ aead cipher.AEAD }

func newCipher(key []byte) (valueCipher, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return valueCipher{}, fault.New("the key service's answer is not a sops data key").Hint(restoreHint)
	}
	aead, err := cipher.NewGCMWithNonceSize(block, nonceSize)
	return valueCipher{aead}, err
}

func (valueCipher) Encrypt(any, []byte, string) (string, error) { return "", errors.ErrUnsupported }

func (c valueCipher) Decrypt(text string, _ []byte, path string) (any, error) {
	if text == "" {
		return "", nil
	}
	rest, ok := strings.CutPrefix(text, encPrefix)
	if !ok {
		return nil, errNotEncrypted
	}
	data, rest, _ := strings.Cut(rest, ",iv:")
	iv, rest, _ := strings.Cut(rest, ",tag:")
	tag, rest, _ := strings.Cut(rest, ",type:")
	kind, rest, ok := strings.Cut(rest, "]")
	// sops ignores whatever follows. Only a comment can have been meant that way.
	rest = strings.TrimSpace(rest)
	if !ok || data == "" || tag == "" || rest != "" && (rest[0] != '#' || strings.Contains(rest, "]")) {
		return nil, errMalformed
	}
	if c.aead == nil {
		if kind == "comment" {
			return sops.Comment{}, nil
		}
		return "", nil
	}

	enc := base64.StdEncoding
	buf := make([]byte, 0, enc.DecodedLen(len(iv)+len(data)+len(tag)))
	buf, err := enc.AppendDecode(buf, []byte(iv))
	if err != nil || len(buf) != nonceSize {
		return nil, errMalformed
	}
	for _, field := range []string{data, tag} {
		if buf, err = enc.AppendDecode(buf, []byte(field)); err != nil {
			return nil, errMalformed
		}
	}
	nonce, box := buf[:nonceSize], buf[nonceSize:]
	plain, err := c.aead.Open(box[:0], nonce, box, []byte(path))
	if err != nil {
		return nil, errUnauthentic
	}
	value, err := typed(kind, plain)
	if err != nil {
		return nil, errWrongType
	}
	return value, nil
}

// quietCipher never fails, because sops logs the text of a comment that does
// not decrypt, and a comment that was added by hand may hold a secret. It hands
// such text back as a comment, and toNodes refuses one that took a value's place.
type quietCipher struct{ valueCipher }

func (c quietCipher) Decrypt(text string, _ []byte, path string) (any, error) {
	if value, err := c.valueCipher.Decrypt(text, nil, path); err == nil {
		return value, nil
	}
	return sops.Comment{Value: text}, nil
}

var errUndecrypted = errors.New("a value did not decrypt")

// undecrypted reports whether quietCipher gave up on a value.
func undecrypted(plain, sealed any) bool {
	comment, ok := plain.(sops.Comment)
	return ok && sealed == comment.Value
}

func typed(kind string, plain []byte) (any, error) {
	switch kind {
	case "str", "bytes":
		return string(plain), nil
	case "int":
		return strconv.Atoi(string(plain))
	case "float":
		return strconv.ParseFloat(string(plain), 64)
	case "bool":
		return strconv.ParseBool(string(plain))
	case "time":
		var t time.Time
		err := t.UnmarshalText(plain)
		return t, err
	case "comment":
		return sops.Comment{Value: string(plain)}, nil
	}
	return nil, errWrongType
}

func isEncryptedComment(text string) bool {
	return strings.HasPrefix(text, encPrefix) && strings.HasSuffix(text, ",type:comment]")
}
