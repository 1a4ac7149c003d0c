package fault

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// People paste secrets where names belong: a key for its path, a connection
// string for a secret's id, a line of base64 into a dotenv file. So every name
// that a user wrote goes through Name before it enters a message.

// Hidden stands in for a name that looks like a pasted secret.
const Hidden = "<not shown: it looks like a pasted secret>"

// The patterns are compiled on first use, since every plan pays for start-up.
var (
	pasted = lazyRegexp(strings.Join([]string{
		`[\r\n]|^\s*\{`, // a file's contents
		`(?i:AGE-SECRET-KEY-|AGE-PLUGIN-\S+-1|PRIVATE KEY|ENC\[)`,
		`^[A-Za-z0-9+=]{60,}|=$`, // base64
		`://`,                    // a URL, whose login, path or query may be the secret
		`^[^/]*:.*@`,             // user:password@host
	}, "|"))
	identifier = lazyRegexp(`^(export )?[\w./-]{1,64}$`)
	base64Word = lazyRegexp(`^[A-Za-z0-9+/]+=?$`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Name returns a path, key or id that the user wrote, or Hidden.
func Name(s string) string {
	if len(s) > 1024 || pasted().MatchString(s) {
		return Hidden
	}
	return s
}

// Address is Name for a place that is meant to be a URL.
func Address(s string) string {
	scheme, rest, ok := strings.Cut(s, "://")
	if !ok {
		return Name(s)
	}
	// An OCI digest has a colon and an at sign too.
	place, _, _ := strings.Cut(rest, "@sha256:")
	if Name(scheme) == Hidden || Name(place) == Hidden || strings.Contains(place, "?") {
		return Hidden
	}
	return s
}

// Identifier is Name for the part of a line before its first equals sign. Any
// pasted line reads as such a name, so only one that looks ordinary is shown.
func Identifier(line string) string {
	name, value, assigns := strings.Cut(line, "=")
	mixedCase := strings.ToLower(name) != name && strings.ToUpper(name) != name
	padded := assigns && len(line)%4 == 0
	encoded := value == "=" || mixedCase && base64Word().MatchString(line) && (padded || len(name) >= 32)
	if encoded || !identifier().MatchString(name) {
		return Hidden
	}
	return Name(name)
}

// List joins names for a message, and cuts a long list short.
func List(names []string) string {
	shown := make([]string, min(len(names), 20))
	for i := range shown {
		shown[i] = Name(names[i])
	}
	if len(names) > len(shown) {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-len(shown))
	}
	return strings.Join(shown, ", ")
}
