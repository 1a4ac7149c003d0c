package chart

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
)

const (
	ociScheme   = "oci://"
	chartLayer  = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	legacyLayer = "application/tar+gzip" // what Helm wrote before 3.7
	maxManifest = 4 << 20
)

func pull(ctx context.Context, address, version string) ([]byte, error) {
	// Helm writes a version's + as _, since tags cannot hold it.
	repo, err := remote.NewRepository(strings.ReplaceAll(address, "+", "_"))
	if err != nil {
		return nil, fault.New("is not a registry address").Hint("write it as oci://HOST/PATH, in lower case and without a login")
	}
	repo.Client = registryClient(repo.Reference.Registry)
	archive, err := fetch(ctx, repo, version)
	if errors.Is(err, http.ErrSchemeMismatch) && isLoopback(repo.Reference.Registry) {
		repo.PlainHTTP = true
		archive, err = fetch(ctx, repo, version)
	}
	if err != nil {
		return nil, explain(err, repo.Reference.Registry, version)
	}
	return archive, nil
}

func fetch(ctx context.Context, repo *remote.Repository, version string) ([]byte, error) {
	tag, err := resolve(ctx, repo, version)
	if err != nil {
		return nil, err
	}
	archive, err := fetchChart(ctx, repo, tag, true)
	if archive == nil && err == nil {
		err = fault.New("is not a Helm chart").Hint("name something that `helm push` put there")
	}
	return archive, err
}

// fetchChart returns nil if the manifest at reference has no chart. It looks into one level of index.
func fetchChart(ctx context.Context, repo *remote.Repository, reference string, followIndex bool) ([]byte, error) {
	// The oras package has a helper for this, and costs every command a millisecond to start.
	described, body, err := repo.FetchReference(ctx, reference)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	if described.Size > maxManifest {
		return nil, input.TooLarge(maxManifest)
	}
	data, err := content.ReadAll(body, described)
	if err != nil {
		return nil, err
	}
	var manifest struct{ Layers, Manifests []ocispec.Descriptor }
	if err := json.Unmarshal(data, &manifest); err != nil {
		return nil, err
	}
	for _, layer := range manifest.Layers {
		if layer.MediaType != chartLayer && layer.MediaType != legacyLayer {
			continue
		}
		if layer.Size > input.MaxFile {
			return nil, input.TooLarge(input.MaxFile)
		}
		return content.FetchAll(ctx, repo, layer) // checks the digest
	}
	for i := 0; followIndex && i < len(manifest.Manifests); i++ {
		if archive, err := fetchChart(ctx, repo, manifest.Manifests[i].Digest.String(), false); archive != nil || err != nil {
			return archive, err
		}
	}
	return nil, nil
}

// resolve picks the tag that Helm would: an exact version, or the highest in a range.
func resolve(ctx context.Context, repo *remote.Repository, version string) (string, error) {
	if pinned := repo.Reference.Reference; pinned != "" {
		if _, err := repo.Reference.Digest(); err != nil && version != "" && pinned != strings.ReplaceAll(version, "+", "_") {
			return "", fault.New("its tag and chart_version differ").Hint("give the version once")
		}
		return pinned, nil
	}
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v")); err == nil {
		return strings.ReplaceAll(version, "+", "_"), nil
	}
	if version == "" {
		version = "*"
	}
	wanted, err := semver.NewConstraint(version)
	if err != nil {
		return "", fault.New("chart_version is neither a version nor a range").Hint("give the release's version, such as 1.2.3")
	}
	tags, err := registry.Tags(ctx, repo)
	if err != nil {
		return "", err
	}
	// Helm takes a short version such as 1.1 for a tag. Where there is no such tag, it is a range here.
	if _, err := semver.NewVersion(version); err == nil && slices.Contains(tags, version) {
		return version, nil
	}
	var best *semver.Version
	for _, tag := range tags {
		v, err := semver.StrictNewVersion(strings.ReplaceAll(tag, "_", "+"))
		if err == nil && wanted.Check(v) && (best == nil || v.GreaterThan(best)) {
			best = v
		}
	}
	if best == nil {
		return "", fault.New("has no version that matches %s", version).Hint("its tags are: %s", fault.List(tags))
	}
	return strings.ReplaceAll(best.Original(), "+", "_"), nil
}

func isLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

func explain(err error, host, version string) error {
	if ours, ok := errors.AsType[*fault.Error](err); ok {
		return ours
	}
	status := 0
	if reply, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		status = reply.StatusCode
	}
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden, errors.Is(err, auth.ErrBasicCredentialNotFound):
		return fault.New("the registry wants a login, and none was found or it was refused").
			Hint("run `helm registry login %s`, or set %s and %s; a login in the provider block does not reach this program", host, usernameVariable, passwordVariable)
	case status == http.StatusNotFound, errors.Is(err, errdef.ErrNotFound):
		return fault.New("the registry has no such chart at version %q", fault.Name(version)).Hint("check repository, chart and chart_version against the release")
	case status != 0:
		return fault.New("the registry answered %d %s", status, http.StatusText(status)).Hint("run again later")
	case fault.Network(err) != "":
		return fault.New("%s", fault.Network(err)).Hint("check the address, the network and timeout; for a private certificate authority, set SSL_CERT_FILE")
	}
	return fault.New("the registry's answer is not a whole chart, or does not match its digest").Hint("try `helm pull` on it")
}
