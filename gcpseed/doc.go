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
// away, but not people. It then adds, and learns from the new version's
// number whether a person got in first.
//
// Seed and Push share these steps. A run reads the secret, takes the step in the
// first row that fits, and reads again until it is done. writer.step is this table.
//
//	state                              step                                          file
//	---------------------------------  --------------------------------------------  ---------
//	the secret's own record lags       wait                                          writer.go
//	it is missing, and must exist      fail                                          writer.go
//	another run's claim is live        wait                                          writer.go
//	our add got no answer              wait until it appears or can no longer land   add.go
//	the job is an overwrite            skip the next three rows                      writer.go
//	the job is a dry run               report a recorded doubt, if there is one;     writer.go
//	                                   otherwise skip the next two rows
//	a version is unsettled, and we     put the newest value that a person added      settle.go
//	may read payloads                  back on top if it is covered, and end the
//	                                   claim; fail if it is not clear which that
//	                                   is; if that value is disabled, disable the
//	                                   placeholder too, and fail
//	a version is unsettled, and we     report any doubt and leave it on record;      settle.go
//	may not                            disable this run's placeholder if it covers
//	nothing is to be added             kept or unchanged                             seed.go,
//	                                                                                 push.go
//	something is to be added           claim the secret, read once more, and add;    add.go
//	                                   if the version has the next number, record
//	                                   it and end the claim
//
// A version covers another if it was added just after it, unintentionally, so
// that the other is no longer served. A doubt is a note in the annotation that
// says that a version may cover a person's. It stays until a run mends that.
//
// A version is unsettled when our own add did not get the next number or got no
// answer, or when an earlier run left a claim or a doubt behind. The claim lets
// a later run find that add among the versions. For placeholders it has their digests.
// For a real value it has the expected version number and the caller's marker,
// but nothing that is derived from the value.
//
// There are two shortcuts. A seeder that creates the secret writes its claim in
// the same request, and adds without reading again. A push without Sync that may
// not write the annotation, or does not know its format, adds without a claim.
package gcpseed
