package tfimport

import (
	"slices"

	"tfsecrets/internal/fault"
)

// checkProviderVersion refuses the releases of the google provider that own all
// of a secret's annotations. They are the ones without effective_annotations.
func checkProviderVersion(p *plan) error {
	for _, c := range p.changes {
		_, annotations := c.after["annotations"]
		_, effective := c.after["effective_annotations"]
		if c.is(secretType) && annotations && !effective && !c.unknown("effective_annotations") {
			return fault.New("google provider 4 is not supported: each apply would erase the annotation that marks a placeholder").
				Hint("upgrade to google provider 5.42 or later")
		}
	}
	return nil
}

// providerSettings are the arguments of a provider block that do not reach this
// program, with what to give in their place.
var providerSettings = [][2]string{
	{"credentials", "GOOGLE_CREDENTIALS"},
	{"access_token", "GOOGLE_OAUTH_ACCESS_TOKEN"},
	{"external_credentials", "GOOGLE_CREDENTIALS"},
	{"impersonate_service_account", "--impersonate-service-account"},
	{"universe_domain", "GOOGLE_CLOUD_UNIVERSE_DOMAIN"},
}

// warnOfProviderSettings names the settings with which Terraform acts as someone else than we do.
func (b *bootstrap) warnOfProviderSettings(p *plan, candidates []candidate) {
	var seen []string
	for _, c := range candidates {
		key := p.configOf(c.change).ProviderConfigKey
		if p.providers[key] == nil || slices.Contains(seen, key) {
			continue
		}
		seen = append(seen, key)
		for _, setting := range providerSettings {
			name, instead := setting[0], setting[1]
			given := p.providers[key].Expressions[name]
			if given == nil {
				continue
			}
			value, known := p.valueOf(given)
			matches := name == "impersonate_service_account" && b.Impersonating != "" && (!known || value == b.Impersonating)
			if !matches && (!known || value != "") {
				b.Warn("provider " + key + " sets " + name + ", which tfsecrets does not use; to seed in the same way, give " + instead)
			}
		}
	}
}
