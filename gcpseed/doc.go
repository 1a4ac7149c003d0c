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
// The API cannot add a version on condition that nothing has changed, and every
// read except access by version number may lag. So a run first claims the secret,
// in an annotation that it writes under the secret's etag. That keeps other runs
// away, but not people. It then adds once, and learns from the new version's
// number whether a person got in first.
//
// Seed and Push share these steps, and differ only in deciding whether to add. A
// run reads the secret, takes the step in the first row that fits, and reads again
// until it is done:
//
//	state                              step                                          file
//	---------------------------------  --------------------------------------------  ---------
//	another run's claim is live        wait                                          writer.go
//	our add got no answer              wait until it appears or our claim runs out   add.go
//	a version is unsettled, and we     put the newest value that a person added      settle.go
//	may read payloads                  back on top if it is covered; end the claim
//	a version is unsettled, and we     report any doubt and leave it on record; a    settle.go
//	may not                            placeholder of ours that covers is disabled
//	nothing is to be added             kept or unchanged                             seed.go,
//	                                                                                 push.go
//	something is to be added           create the secret if need be, claim it, read  add.go
//	                                   once more, and add; if the version has the
//	                                   next number, record it and end the claim
//
// A version is unsettled when our own add did not get the next number or got no
// answer, or when an earlier run left a claim or a doubt behind. The claim says
// enough for any later run to settle it: digests of the placeholders that were
// sent, and for a real value only the number that it was expected to get.
package gcpseed
