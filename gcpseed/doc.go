// Package gcpseed gives Google Secret Manager secrets a random placeholder,
// reports which still hold one, and fills in real values. It never disables or
// destroys a real value.
//
// Make a [Client] with [New], then call [Client.Seed], [Client.Status] or
// [Client.Push]. Each works on many secrets at once, and returns the results of
// those that succeeded beside the errors of the rest. No error holds a payload
// or a token. Use [errors.Is] with the Err variables or the context's errors,
// and [errors.As] with [Error] to read the suggested next step.
//
// The module's path is tfsecrets, which the go command cannot download. Point
// your go.mod at a clone:
//
//	require tfsecrets v0.0.0
//	replace tfsecrets => ../tfsecrets
//
// # The protocol
//
// The API cannot add a version on condition that there is none, and every read
// except access by version number may lag. So a seeder first claims the secret,
// in an annotation that it writes under the secret's etag. That keeps other
// seeders away, but not people. It then adds once, and learns from the new
// version's number whether a person got in first.
//
// A seeder reads the secret, takes the step in the first row that fits, and
// reads again until it is done:
//
//	state                               step
//	----------------------------------  ------------------------------------------------
//	the secret is missing               create it with our claim, and add
//	another seeder's claim is live      wait
//	our add got no answer               wait until it appears or our claim runs out
//	there is no version                 claim, read once more, and add
//	our add became version 1            record the placeholder and end the claim: seeded
//	no placeholder can be in question   kept, or an error if nothing can be read
//	one can, and we may read payloads   put the newest real value back on top, if it is
//	                                    covered, and end the claim
//	one can, and we may not             disable our own placeholder, if it is on top of
//	                                    something, and report the doubt
//
// A placeholder is in question when our own add did not become version 1, or
// when a seeder left a claim behind. The claim lists digests of the placeholders
// that were sent, so any later seeder can tell them from real values.
package gcpseed
