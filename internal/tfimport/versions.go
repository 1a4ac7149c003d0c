package tfimport

import (
	"context"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

const hasVersion = "Terraform manages a version of it"

// versionedSecrets gives, for each secret to which Terraform itself may add a
// version, the reason to leave it alone.
func (b *bootstrap) versionedSecrets(ctx context.Context, p *plan) (map[string]string, error) {
	versioned := map[string]string{}
	var pending []change
	var targets []string
	for _, version := range p.changes {
		switch name := version.after.text("secret"); {
		case !version.is(versionType) || version.does("delete"):
		case version.unknown("secret"):
			pending, targets = append(pending, version), append(targets, version.Address)
		default:
			for _, c := range p.changes {
				// The name may have the project's number, so only the id is compared.
				if id := c.after.text("secret_id"); c.is(secretType) && (name == id || strings.HasSuffix(name, "/secrets/"+id)) {
					versioned[c.Address] = hasVersion
				}
			}
		}
	}
	if pending == nil {
		return versioned, nil
	}
	// A plan of only those versions pulls in the secrets that they depend on,
	// through locals and modules alike.
	defer b.Step("finding the secrets whose versions Terraform manages")()
	narrow, err := b.tf.plan(ctx, false, targets)
	if err != nil {
		return nil, err
	}
	secrets := slices.DeleteFunc(narrow.changes, func(c change) bool { return !c.is(secretType) || !c.does("create") })
	for _, version := range pending {
		parents, reason := likelyParents(version, p.configOf(version), secrets), hasVersion
		if len(parents) > 1 {
			if slices.ContainsFunc(parents, b.skips) {
				continue // the user has said which
			}
			reason = version.Address + " may be a version of it"
		}
		for _, c := range parents {
			versioned[c.Address] = reason
		}
	}
	return versioned, nil
}

// likelyParents narrows the secrets down by the version's own reference, then
// by its key. Where neither tells, all of them count.
func likelyParents(version change, config *tfjson.ConfigResource, secrets []change) []change {
	var references []string
	for _, reference := range expression(config.Expressions, "secret").References {
		references = append(references, strings.TrimPrefix(version.ModuleAddress+"."+reference, "."))
	}
	only := func(keep func(change) bool) {
		if kept := slices.DeleteFunc(slices.Clone(secrets), func(c change) bool { return !keep(c) }); len(kept) > 0 {
			secrets = kept
		}
	}
	only(func(c change) bool { return slices.Contains(references, c.resource()) })
	only(func(c change) bool { return slices.Contains(references, c.Address) })
	// Two counts need not line up, but two for_each keys do.
	only(func(c change) bool {
		key, keyed := c.Index.(string)
		return keyed && version.Index == key
	})
	return secrets
}
