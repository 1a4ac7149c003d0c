// Package decrypt opens sops files and gives their values exactly, with their types.
//
// A [Keyring] finds keys where sops does, decrypts a [File] and verifies its
// MAC. The [Document] that it returns is a tree of [Node] values, which you can
// select from, merge, flatten or write as JSON. [Inspect] reads the same tree
// without a key, leaving the encrypted values empty.
//
// No error from this package holds a decrypted value or a key, and nothing is
// logged or prompted for. Use [errors.Is] with the Err variables or the
// context's errors, and [errors.As] with [Error] to read the suggested next step.
//
// The module's path is tfsecrets, which the go command cannot download. Point
// your go.mod at a clone:
//
//	require tfsecrets v0.0.0
//	replace tfsecrets => ../tfsecrets
package decrypt

import (
	"errors"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/sopskeys"
)

// Error is the type of this package's errors. Its Cause field says what went
// wrong, and its Next field what to do about it. Both are safe to print.
type Error = fault.Error

var (
	// ErrNotEncrypted matches the error for a file with no sops metadata.
	ErrNotEncrypted = errors.New("the file is not encrypted with sops")
	// ErrNoKey matches the error for a file that none of its keys could open.
	ErrNoKey = sopskeys.ErrNoKey
	// ErrAltered matches the error for a file whose values or MAC do not verify.
	ErrAltered = errors.New("the file was changed after it was encrypted")
	// ErrNoMatch matches the error of [Node.Select] for a path that leads nowhere.
	ErrNoMatch = errors.New("nothing matches the path")
)
