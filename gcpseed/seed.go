package gcpseed

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"

	"tfsecrets/internal/fault"
)

// DefaultPlaceholder is the template for placeholders.
const DefaultPlaceholder = "tfsecrets-placeholder-{random}"

// SeedOptions adjust Seed.
type SeedOptions struct {
	// Placeholder is a template in which {random} stands for 130 random bits.
	Placeholder string
	DryRun      bool
	// Rules may be nil.
	Rules *SeedRules
}

// SeedRules are the exceptions to giving every secret the same kind of placeholder.
type SeedRules struct {
	// Generate lists the secrets whose random value is the real one. It replaces a placeholder.
	Generate []string
	// PlaceholderFor has templates by id. For a generated secret it shapes the real value.
	PlaceholderFor map[string]string
	// KnownPlaceholders are other tools' placeholders. A latest version that
	// equals one is recorded as a placeholder, which needs permission to read it.
	KnownPlaceholders []string
}

// Check refuses rules that name a secret which is not among ids, as after a typing mistake.
func (r *SeedRules) Check(ids []string) error {
	for _, id := range slices.Concat(r.Generate, slices.Sorted(maps.Keys(r.PlaceholderFor))) {
		if !slices.Contains(ids, id) {
			return fault.Usage("generate or placeholder_for names %s, which is not among the secrets", fault.Identifier(id)).
				Hint("the secrets are: %s", fault.List(ids))
		}
	}
	return nil
}

func (o SeedOptions) rules() *SeedRules { return cmp.Or(o.Rules, &SeedRules{}) }

// Check refuses options that Seed would.
func (o SeedOptions) Check() error {
	check := func(option, template string) error {
		if strings.Contains(template, "{random}") && len(fill(template)) <= MaxPayload {
			return nil
		}
		return fault.Usage("%s must hold {random}, and be under 64 KiB", option).
			Hint("a guessable placeholder is a working password until it is replaced; use a template such as %s", DefaultPlaceholder)
	}
	problems := []error{check("placeholder", cmp.Or(o.Placeholder, DefaultPlaceholder))}
	for _, id := range slices.Sorted(maps.Keys(o.rules().PlaceholderFor)) {
		problems = append(problems, check("placeholder_for "+fault.Identifier(id), o.rules().PlaceholderFor[id]))
	}
	return errors.Join(problems...)
}

func fill(template string) []byte {
	return []byte(strings.ReplaceAll(template, "{random}", rand.Text()))
}

// Seed gives a placeholder to each secret that has never had a version, or a
// generated value where opts.Rules asks for one. A missing secret is first created
// as its entry describes; nil means the defaults.
// The result covers the secrets that succeeded, also when there is an error.
func (c *Client) Seed(ctx context.Context, secrets map[string]*pb.Secret, opts SeedOptions) (map[string]Outcome, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	rules := opts.rules()
	return each(c, slices.Sorted(maps.Keys(secrets)), func(api secretAPI) (Outcome, error) {
		j := job{spec: secrets[api.id], dryRun: opts.DryRun, known: rules.KnownPlaceholders}
		template := rules.PlaceholderFor[api.id]
		j.payload = fill(cmp.Or(template, opts.Placeholder, DefaultPlaceholder))
		if slices.Contains(rules.Generate, api.id) {
			j.kind = generatedValue
			if template == "" {
				j.payload = []byte(rand.Text() + rand.Text()) // many libraries want a key of 32 characters or more
			}
		}
		return write(ctx, api, j)
	})
}

// decideSeed is the last step for Seed, once nothing is left to settle.
func (w *writer) decideSeed(ctx context.Context) result {
	seen := w.seen
	if err := w.recordKnownPlaceholder(ctx); err != nil {
		return failed(err)
	}
	switch {
	case seen.latest.number == 0, w.job.kind == generatedValue && seen.holdsOnlyPlaceholder():
		// There is something to add.
	case seen.latest.state == pb.SecretVersion_DISABLED:
		return failed(w.unusableError("disabled"))
	case seen.latest.state == pb.SecretVersion_DESTROYED:
		return failed(w.unusableError("destroyed"))
	case w.attempted && !w.yielded:
		return done(Seeded)
	default:
		return done(Kept)
	}
	switch {
	case seen.record.unreadable:
		return failed(errUnreadable)
	case w.job.dryRun:
		return done(WouldSeed)
	}
	listed := seen.latest
	if _, err := w.findTrueLatest(ctx); err != nil || seen.latest != listed {
		return lookAgain.unless(err)
	}
	return w.addOwn(ctx)
}

// recordKnownPlaceholder marks the latest version as a placeholder if it is another tool's.
func (w *writer) recordKnownPlaceholder(ctx context.Context) error {
	latest := w.seen.latest
	if len(w.job.known) == 0 || w.attempted || w.seen.state() != Set {
		return nil
	}
	payload, err := w.api.access(ctx, latest.number)
	switch {
	case errors.Is(err, errDenied):
		return fault.In("known_placeholder must read the latest version", err)
	case err != nil:
		return err
	}
	// A script's `echo` adds a line break that its author never meant.
	text, line := string(payload), string(bytes.TrimRight(payload, "\r\n"))
	if !slices.Contains(w.job.known, text) && !slices.Contains(w.job.known, line) {
		return nil
	}
	found := placeholder{Version: latest.number, Created: latest.created}
	if w.job.dryRun {
		w.api.notify(" holds a known placeholder, which a real run would record")
		w.seen.record.Placeholder = found
		return nil
	}
	return w.seen.endClaim(ctx, finding{placeholder: found})
}

func (w *writer) unusableError(state string) error {
	latest := w.seen.latest
	err := fault.New("its latest version, %d, is %s, so nothing can read it. No placeholder was added, because that would hide the problem", latest.number, state)
	// In doubt, it may be a placeholder that a seeder disabled just before it was killed.
	if state == "destroyed" || w.seen.record.seedInDoubt(latest) {
		return err.Hint("add a value with `%s`", w.api.addCommand())
	}
	return err.Hint("add a value with `%s`, or run `gcloud secrets versions enable %d --secret %s --project %s`",
		w.api.addCommand(), latest.number, w.api.id, w.api.client.project)
}
