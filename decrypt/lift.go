package decrypt

import (
	"bytes"
	"crypto/rand"
	"strconv"
	"strings"

	"github.com/getsops/sops/v3"
)

// Most of a sops file is ciphertext, and most of the time goes on the YAML or
// JSON parser reading it byte by byte. So the loader is given short stand-ins,
// and the ciphertext is put back in its tree. Without this, 10,000 keys take a
// third longer, and are no longer read eight times as fast as by sops.

// loadLifted gives what loader.LoadPlainFile gives. Unless each stand-in comes
// back as one whole value or comment, it loads the text as it is.
func loadLifted(loader sops.PlainFileLoader, padding, text []byte) (sops.TreeBranches, error) {
	// The random part keeps the file's own text from passing for a stand-in.
	l := &lifter{prefix: "E[" + rand.Text()[:8]}
	if branches, err := loader.LoadPlainFile(l.lift(bytes.Clone(padding), text)); err == nil {
		for _, branch := range branches {
			l.restore(branch)
		}
		if l.restored == len(l.lifted) && !l.repeated {
			return branches, nil
		}
	}
	return loader.LoadPlainFile(append(bytes.Clone(padding), text...))
}

type lifter struct {
	prefix   string
	lifted   [][]byte
	restored int
	repeated bool
}

// inert marks the bytes that mean nothing to either parser inside a scalar.
var inert = func() (table [256]bool) {
	for _, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=,:" {
		table[c] = true
	}
	return table
}()

func (l *lifter) lift(out, text []byte) []byte {
	for {
		start := bytes.Index(text, []byte(encPrefix))
		if start < 0 {
			return append(out, text...)
		}
		end := start + len(encPrefix)
		for end < len(text) && inert[text[end]] {
			end++
		}
		if end == len(text) || text[end] != ']' || start == 0 || strings.IndexByte(` "#`, text[start-1]) < 0 {
			out, text = append(out, text[:end]...), text[end:]
			continue
		}
		out = strconv.AppendInt(append(append(out, text[:start]...), l.prefix...), int64(len(l.lifted)), 10)
		l.lifted, text = append(l.lifted, text[start:end+1]), text[end:] // the bracket stays
	}
}

func (l *lifter) restore(v any) any {
	switch v := v.(type) {
	case sops.TreeBranch:
		for i, item := range v {
			if v[i].Value = l.restore(item.Value); isComment(item.Key) {
				v[i].Key = l.restore(item.Key)
			}
		}
	case []any:
		for i, item := range v {
			v[i] = l.restore(item)
		}
	case sops.Comment:
		v.Value = l.restore(v.Value).(string)
		return v
	case string:
		digits, ok := strings.CutPrefix(v, l.prefix)
		digits, closed := strings.CutSuffix(digits, "]")
		if !ok || !closed {
			break
		}
		if i, err := strconv.Atoi(digits); err == nil && i < len(l.lifted) {
			original := l.lifted[i]
			l.lifted[i], l.repeated = nil, l.repeated || original == nil
			l.restored++
			return string(original)
		}
	}
	return v
}
