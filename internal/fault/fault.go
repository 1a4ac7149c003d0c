// Package fault holds the only kind of error that the program prints.
//
// Libraries put decrypted values, keys and tokens into their errors, so an
// Error never wraps one: code at each boundary writes its own words.
package fault

import (
	"context"
	"errors"
	"fmt"
)

// ErrUsage matches an error that says the call itself was wrong.
var ErrUsage = errors.New("wrong usage")

// Error is a cause and a next step, both safe to print.
type Error struct {
	Cause string
	Next  string

	kind error // what errors.Is matches
}

func (e *Error) Error() string { return e.Cause }
func (e *Error) Unwrap() error { return e.kind }

// New reports a failure. Its arguments must hold no secret.
func New(format string, args ...any) *Error {
	return &Error{Cause: fmt.Sprintf(format, args...)}
}

// Usage reports a wrong call.
func Usage(format string, args ...any) *Error { return New(format, args...).Kind(ErrUsage) }

// Hint returns a copy of e with the given next step.
func (e *Error) Hint(format string, args ...any) *Error {
	return &Error{Cause: e.Cause, Next: fmt.Sprintf(format, args...), kind: e.kind}
}

// Kind returns a copy of e that errors.Is also matches with kind. Callers can
// read kind, so it must be a fixed error and never one that a library built.
func (e *Error) Kind(kind error) *Error {
	return &Error{Cause: e.Cause, Next: e.Next, kind: errors.Join(e.kind, kind)}
}

// In prefixes each cause in err with the file or secret that it is about.
func In(subject string, err error) error {
	var out []error
	for _, e := range All(err) {
		out = append(out, &Error{Cause: subject + ": " + e.Cause, Next: e.Next, kind: e})
	}
	return errors.Join(out...)
}

// All splits a joined error, and withholds the text of any foreign one.
func All(err error) []*Error {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []*Error
		for _, e := range joined.Unwrap() {
			all = append(all, All(e)...)
		}
		return all
	}
	return []*Error{Of(err)}
}

// Of returns err's printable form.
func Of(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return New("the timeout ran out").Hint("run again, with a longer timeout if need be").Kind(context.DeadlineExceeded)
	case errors.Is(err, context.Canceled):
		return New("interrupted").Hint("it is safe to run again").Kind(context.Canceled)
	}
	return bug(fmt.Sprintf("%T", err))
}

// Recover is deferred to turn a panic into an error without printing its value.
func Recover(err *error) {
	if r := recover(); r != nil {
		*err = bug(fmt.Sprintf("panic with %T", r))
	}
}

func bug(kind string) *Error {
	return New("unexpected failure (%s); its text is withheld because it may hold a secret", kind).
		Hint("please report this, with the command and the shape of the input")
}
