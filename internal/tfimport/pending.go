package tfimport

import (
	"path"
	"slices"
	"strings"

	"tfsecrets/internal/replication"
)

// Secret Manager refuses to create a secret before its project, its key's grant
// and its topics exist. This file finds those that the plan has yet to create.

// mustWait leaves a secret for a later run if it cannot be created or safely imported yet.
func (b *bootstrap) mustWait(p *plan, c candidate) bool {
	for _, other := range p.changes {
		if what := c.needs(other); what != "" {
			b.skip(c.Address, "is left for a later run: "+what+" is still to be created",
				"run `"+b.tf.name()+" apply -target="+shellQuote(other.Address)+"`, and then bootstrap again")
			return true
		}
	}
	return false
}

// projectIsPending is asked before the API is, which denies everything in a project that does not exist.
func projectIsPending(p *plan, c candidate) bool {
	return slices.ContainsFunc(p.changes, func(other change) bool { return other.createsProject(c.project) })
}

func (c change) createsProject(id string) bool {
	return c.is("google_project") && c.does("create") && c.after.text("project_id") == id
}

// needs says what the other resource is to this secret, if the secret has to wait for it.
func (c candidate) needs(other change) string {
	module, _, disposable := strings.Cut(c.Address, ".google_secret_manager_secret.disposable[")
	switch {
	case !other.does("create"):
		return ""
	case disposable && other.Address == module+".terraform_data.disposable":
		// In modules/gcp-secrets only this keeps an apply with disposable = false from deleting what we import.
		return "the module's record that it is disposable"
	case c.actual != nil:
		return ""
	case other.createsProject(c.project):
		return "its project"
	}
	// The provider takes a name in several spellings, which all end alike.
	names := func(attribute, name string) bool {
		return other.unknown(attribute) || path.Base(other.after.text(attribute)) == path.Base(name)
	}
	grants := func(resource string) bool { return strings.HasPrefix(other.Type, resource+"_iam_") }
	for _, key := range replication.Keys(c.spec.GetReplication()) {
		ring, _, _ := strings.Cut(key, "/cryptoKeys/")
		switch {
		case other.is("google_kms_crypto_key") && names("name", key):
			return "its KMS key"
		case grants("google_kms_crypto_key") && names("crypto_key_id", key),
			grants("google_kms_key_ring") && names("key_ring_id", ring),
			grants("google_project") && other.after.text("role") == "roles/cloudkms.cryptoKeyEncrypterDecrypter":
			return "the grant on its KMS key"
		}
	}
	for _, topic := range c.spec.GetTopics() {
		switch {
		case other.is("google_pubsub_topic") && names("name", topic.GetName()):
			return "its topic"
		case grants("google_pubsub_topic") && names("topic", topic.GetName()):
			return "the grant on its topic"
		}
	}
	return ""
}
