package gcpseed

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"
)

// The annotation is stored data: every later release must read this format.
// docs/secret-manager.md describes it.
const (
	annotationKey = "tfsecrets"
	formatVersion = 1

	// claimLife is how long a claim keeps other seeders away. An add starts only
	// with more than callTimeout of it left.
	claimLife = 20 * time.Second
	// clockSlack is how far our clock may be behind Google's.
	clockSlack = time.Minute
)

type record struct {
	Format int `json:"v"`
	// SecretCreated ties the record to one secret, should it be copied to another.
	SecretCreated time.Time   `json:"secret_created,omitzero"`
	Placeholder   placeholder `json:"placeholder,omitzero"`
	Pushed        pushed      `json:"pushed,omitzero"`
	Claim         claim       `json:"claim,omitzero"`

	// The rest tells our versions from people's after a crash.
	Sent    []string `json:"sent,omitempty"`   // digests of the placeholders that were sent
	Copied  []int64  `json:"copied,omitempty"` // the versions that were put back on top
	Pending pending  `json:"pending,omitzero"` // the real value that was sent

	unreadable bool
}

// pushed is the last version that a push is known to have added.
type pushed struct {
	Version int64     `json:"version"`
	Created time.Time `json:"created,omitzero"`
	Marker  string    `json:"marker,omitempty"`
}

// pending describes an add of a real value. A digest would give a weak password
// away, so it says only where the version was expected.
type pending struct {
	// Next is the number that the version gets if nobody is first.
	Next int64 `json:"next"`
	// Version is the number that it got, once that is known.
	Version   int64  `json:"version,omitempty"`
	Marker    string `json:"marker,omitempty"`
	Generated bool   `json:"generated,omitempty"`
	// Overwrite is set if it may cover anything.
	Overwrite bool `json:"overwrite,omitempty"`
	// Shared is set if an earlier run's add, of another value, may be there too.
	Shared bool `json:"shared,omitempty"`
}

// mustNotCover reports whether versions from Next on have to be accounted for.
func (p pending) mustNotCover() bool { return p.Next > 0 && !p.Overwrite }

type placeholder struct {
	Version int64     `json:"version"`
	Created time.Time `json:"created,omitzero"`
	// Covers is set if it may lie over a real value.
	Covers bool `json:"covers,omitempty"`
}

// claim says that Owner may add versions until Until, and has not reported back.
type claim struct {
	Owner string `json:"owner"`
	Until int64  `json:"until"` // Unix seconds
}

func (c claim) held() bool     { return c != claim{} }
func (c claim) end() time.Time { return time.Unix(c.Until, 0) }

func recordOf(s *pb.Secret) record {
	text, ok := s.GetAnnotations()[annotationKey]
	if !ok {
		return record{}
	}
	var r record
	if json.Unmarshal([]byte(text), &r) != nil || r.Format != formatVersion {
		return record{unreadable: true}
	}
	if !r.SecretCreated.IsZero() && !r.SecretCreated.Equal(s.GetCreateTime().AsTime()) {
		return record{}
	}
	return r
}

// encode returns "" for a record with nothing to say.
func (r record) encode(s *pb.Secret) string {
	if !r.Claim.held() && r.Placeholder.Version == 0 && r.Pushed.Version == 0 && r.Pending.Next == 0 {
		return ""
	}
	r.Format = formatVersion
	if s != nil {
		r.SecretCreated = s.GetCreateTime().AsTime()
	}
	// Annotations are small, and only a run of crashes makes these long.
	const most = 32
	r.Sent, r.Copied = r.Sent[max(0, len(r.Sent)-most):], r.Copied[max(0, len(r.Copied)-most):]
	text, _ := json.Marshal(r) // cannot fail for these types
	return string(text)
}

// is compares creation times where both are known, in case the record is about another secret's version.
func (v version) is(number int64, created time.Time) bool {
	return v.number > 0 && v.number == number && (created.IsZero() || v.created.IsZero() || created.Equal(v.created))
}

func (r record) isPlaceholder(v version) bool {
	return v.is(r.Placeholder.Version, r.Placeholder.Created)
}
func (r record) isPushed(v version) bool { return v.is(r.Pushed.Version, r.Pushed.Created) }

// placeholderCovers reports whether v is a placeholder that is known to have followed another version.
func (r record) placeholderCovers(v version) bool { return r.Placeholder.Covers && r.isPlaceholder(v) }

// duringClaim reports whether v may be the work of a run that never reported back.
func (r record) duringClaim(v version) bool {
	return r.Claim.held() && !v.created.After(r.Claim.end().Add(clockSlack)) && !r.isPushed(v)
}

// seedInDoubt reports whether v may be such a run's placeholder, or its copy of an older value.
func (r record) seedInDoubt(v version) bool {
	return r.duringClaim(v) && (r.Pending.Next == 0 || len(r.Sent)+len(r.Copied) > 0)
}

// pushInDoubt reports whether v may be a real value of ours that followed a person's.
func (r record) pushInDoubt(v version) bool {
	p := r.Pending
	return p.mustNotCover() && v.number > p.Next && (v.number == p.Version || p.Version == 0 && r.duringClaim(v))
}

// atLeast corrects a list of versions that lags behind the record.
func (r record) atLeast(latest version) version {
	for _, known := range []version{
		{number: r.Placeholder.Version, created: r.Placeholder.Created},
		{number: r.Pushed.Version, created: r.Pushed.Created},
		{number: r.Pending.Version},
	} {
		if known.number > latest.number {
			latest = version{known.number, known.created, pb.SecretVersion_ENABLED}
		}
	}
	return latest
}

// digest is stored only for placeholders, whose 130 random bits it cannot give away.
func digest(payload []byte) string {
	sum := sha256.Sum256(payload)
	return hex.EncodeToString(sum[:16])
}
