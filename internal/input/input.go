// Package input reads what users hand over: bounded, and as their editors saved it.
package input

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tfsecrets/internal/fault"
)

// MaxFile bounds every file that is read.
const MaxFile = 64 << 20

// TooLarge is the error for input over limit bytes.
func TooLarge(limit int) *fault.Error {
	size, unit := limit>>20, "MiB"
	switch {
	case size == 0:
		size, unit = limit>>10, "KiB"
	case size >= 1<<10:
		size, unit = limit>>30, "GiB"
	}
	return fault.New("too large: the limit is %d %s", size, unit).Hint("check that this is the right input, or split it")
}

// File reads a file of at most limit bytes. The caller adds its name to errors.
func File(path string, limit int) ([]byte, error) {
	f, err := os.Open(Home(path))
	if err != nil {
		return nil, describe(err)
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, describe(err)
	case info.IsDir():
		return nil, fault.New("is a directory").Hint("name a file in it")
	case info.Size() > int64(limit):
		return nil, TooLarge(limit)
	}
	return read(f, limit, int(info.Size()))
}

// Stream reads all of r, up to limit bytes.
func Stream(r io.Reader, limit int) ([]byte, error) { return read(r, limit, 0) }

func read(r io.Reader, limit, expected int) ([]byte, error) {
	buf := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	if _, err := buf.ReadFrom(io.LimitReader(r, int64(limit)+1)); err != nil {
		return nil, describe(err)
	}
	if buf.Len() > limit {
		return nil, TooLarge(limit)
	}
	return buf.Bytes(), nil
}

func describe(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fault.New("no such file").Hint(`check the path; it is relative to the working directory, so in Terraform start it with "${path.module}/"`)
	}
	return fault.New("cannot be read: %s", Reason(err)).Hint("check the path and its permissions")
}

// Reason is the operating system's reason for a file error, without the path,
// which may be a pasted key.
func Reason(err error) string {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err.Error()
	}
	return "input/output error"
}

// Text returns data as UTF-8 with no byte order mark.
func Text(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // these decoders never fail
	return text
}

// Home expands a leading ~, which no shell has seen in a query or a CI variable.
func Home(path string) string {
	if strings.HasPrefix(path, "~/") || strings.HasPrefix(path, "~"+string(filepath.Separator)) {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, path[2:])
		}
	}
	return path
}

// Unquote drops the spaces and quotes that come along when a value is pasted.
func Unquote(s string) string { return strings.Trim(s, "\"' \t\r\n\u00a0") }
