package fault

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestKindsSurviveASubject(t *testing.T) {
	kind := errors.New("a kind")
	err := In("file", In("key", errors.Join(Usage("wrong").Kind(kind).Hint("mend it"), context.Canceled)))
	for _, target := range []error{kind, ErrUsage, context.Canceled} {
		assert.ErrorIs(t, err, target)
	}
	assert.NotErrorIs(t, err, context.DeadlineExceeded)
	assert.EqualError(t, err, "file: key: wrong\nfile: key: interrupted")
	assert.Equal(t, "mend it", Of(err).Next)
}

func TestAForeignErrorCannotBeReached(t *testing.T) {
	foreign := errors.New("SECRET")
	err := In("file", foreign)
	assert.NotErrorIs(t, err, foreign)
	assert.NotContains(t, err.Error(), "SECRET")
}

func TestNames(t *testing.T) {
	for _, shown := range []string{"db.password", "env=prod/my file.yaml", `C:\keys\a.txt`, "a@b.iam.gserviceaccount.com", "arn:aws:iam::1:role/r"} {
		assert.Equal(t, shown, Name(shown))
	}
	for _, hidden := range []string{"postgres://u:pw@h/db?ssl", "https://hooks.example.com/T0/pw", "u:pw@tcp(h)/db", "aHVudGVyMg==", "a: b\n"} {
		assert.Equal(t, Hidden, Name(hidden), hidden)
	}
	for address, shown := range map[string]bool{
		"oci://h:5000/a@sha256:ab": true, "./chart": true, "oci://u:pw@h/a@sha256:ab": false, "https://h/a?token=pw": false,
	} {
		assert.Equal(t, shown, Address(address) == address, address)
	}
	for line, want := range map[string]string{
		"export A=pw": "export A", "EMPTY=": "EMPTY", "dbPassword=pw": "dbPassword", "not/ok": "not/ok",
		"aHVudGVyMg==": Hidden, "aHVudGVyMjI=": Hidden, "p@ss!=x": Hidden, "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY": Hidden,
	} {
		assert.Equal(t, want, Identifier(line), line)
	}
}
