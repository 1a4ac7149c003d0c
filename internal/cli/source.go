package cli

import (
	"tfsecrets/decrypt"
	"tfsecrets/internal/query"
	"tfsecrets/internal/source"
)

// sourceOptions say which document a command works on.
func sourceOptions(s *source.Source) []query.Option {
	content := query.String(&s.Content, "content", "TEXT", "the encrypted text itself, instead of file")
	content.Bulk = true
	return append([]query.Option{
		query.Files(&s.Files, "file", "PATH", "a sops file; several are merged in order, and NAME=PATH puts a file under that name"),
		content,
		query.String(&s.Chart.Chart, "chart", "CHART", "read file (by default values.yaml) from this chart: a folder, a .tgz, or a name in repository"),
		query.String(&s.Chart.Repository, "repository", "URL", "the oci:// registry or the folder that holds chart"),
		query.String(&s.Chart.Version, "chart_version", "VERSION", "the chart's version or range in the registry; by default the highest"),
		query.Choice(&s.Format, "format", "the file's format, by default found from its content", "yaml", "json", "dotenv", "ini", "binary"),
		query.String(&s.Select, "select", "PATH", "keep only the part at this path, such as db or hosts.0"),
		query.Map(&s.Pick, "pick", "NAME=PATH", "keep only these values, each under its NAME"),
	}, identityOptions(&s.Identity)...)
}

func identityOptions(id *decrypt.Identity) []query.Option {
	return []query.Option{
		query.String(&id.AgeKeyFile, "age_key_file", "PATH", "an age key file or SSH private key, tried before sops's usual places"),
		query.String(&id.AWSProfile, "aws_profile", "NAME", "the AWS profile for KMS keys"),
		query.String(&id.AWSRole, "aws_role", "ARN", "the AWS role to assume for KMS keys"),
		impersonateOption(&id.ImpersonateServiceAccount),
	}
}

func plannedOption(to *map[string]string) query.Option {
	option := query.Map(to, "planned", "NAME=MARKER", "fail if a value has changed since the plan, which got these markers from output = sealed")
	option.Bulk = true
	return option
}
