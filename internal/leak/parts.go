package leak

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// minWords is the length from which some words of a secret, as in "Bearer TOKEN", count by themselves.
const minWords = 16

// publicFields are those of a Google credentials file that stand in any plan, such as the project's id.
var publicFields = []string{
	"type", "project_id", "quota_project_id", "client_email", "client_id", "universe_domain",
	"auth_uri", "token_uri", "auth_provider_x509_cert_url", "client_x509_cert_url",
}

// parts are what tools print of a secret by itself: its lines, its words, and the values of a JSON document.
func parts(secret string) []string {
	var found []string
	if doc := gjson.Parse(secret); doc.Type == gjson.JSON && gjson.Valid(secret) {
		// Terraform shows such a string as jsonencode({ ... }), with its own layout.
		found = valuesOf(doc)
	} else if n, err := strconv.ParseInt(secret, 10, 64); err == nil {
		found = []string{fmt.Sprint(float64(n))} // Helm prints a number from a values file as 1.2345678e+07
	} else {
		found = linesOf(secret)
	}
	return slices.DeleteFunc(distinct(found), func(part string) bool { return part == secret })
}

func valuesOf(doc gjson.Result) (found []string) {
	for key, value := range doc.ForEach {
		switch {
		case slices.Contains(publicFields, key.Str):
		case value.Type == gjson.JSON:
			found = append(found, valuesOf(value)...)
		default:
			found = append(append(found, value.String()), parts(value.String())...)
		}
	}
	return found
}

func linesOf(secret string) (found []string) {
	lines := strings.Split(strings.TrimSpace(secret), "\n")
	for _, line := range lines {
		// The first and last lines of a PEM file are the same for everyone.
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "-----") || !strings.HasSuffix(line, "-----") {
			found = append(found, line)
			found = append(found, slices.DeleteFunc(strings.Fields(line), func(word string) bool { return len(word) < minWords })...)
		}
	}
	if len(lines) == 1 && len(secret) <= largeSecret {
		found = append(found, runsOf(strings.Fields(secret))...)
	}
	return found
}

// runsOf is for a passphrase that one tool folds at its spaces, before another puts a prefix on each line or
// encodes it. The shortest runs of minWords that start or end at each word cover any line of that length.
func runsOf(words []string) (runs []string) {
	for i := range words {
		forward, backward := words[i], words[i]
		for next := i + 1; next < len(words) && len(forward) < minWords; next++ {
			forward += " " + words[next]
		}
		for next := i - 1; next >= 0 && len(backward) < minWords; next-- {
			backward = words[next] + " " + backward
		}
		runs = append(runs, forward, backward)
	}
	return slices.DeleteFunc(runs, func(run string) bool { return len(run) < minWords })
}
