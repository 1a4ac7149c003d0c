package tests

import (
	"context"
	"iter"
	"time"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"
	"google.golang.org/api/option"

	"tfsecrets/decrypt"
	"tfsecrets/gcpseed"
)

// These are the Go names of release 0.1.0 with their types. The tests stop
// compiling if one changes. The map keys show that a type can still be compared.

func has[T any](T) bool { return true }

var _ = []bool{
	has[func(decrypt.Identity) *decrypt.Keyring](decrypt.NewKeyring),
	has[func(*decrypt.Keyring, context.Context, decrypt.File) (*decrypt.Document, error)]((*decrypt.Keyring).Open),
	has[func(decrypt.File) (*decrypt.Document, error)](decrypt.Inspect),
	has[func([]byte) bool](decrypt.LooksEncrypted),
	has[func(...*decrypt.Node) *decrypt.Node](decrypt.Merge),
	has[func(string) (decrypt.Path, bool)](decrypt.ParsePath),
	has[func(*decrypt.Document) (string, error)]((*decrypt.Document).Raw),
	has[func(*decrypt.Node, string, *decrypt.Node)]((*decrypt.Node).Add),
	has[func(*decrypt.Node) string]((*decrypt.Node).Flat),
	has[func(*decrypt.Node) (string, error)]((*decrypt.Node).JSON),
	has[func(*decrypt.Node) iter.Seq2[decrypt.Path, *decrypt.Node]]((*decrypt.Node).Leaves),
	has[func(*decrypt.Node, string) (*decrypt.Node, error)]((*decrypt.Node).Select),
	has([]func(decrypt.Path) string{decrypt.Path.Label, decrypt.Path.String}),
	has(decrypt.Document{Roots: []*decrypt.Node{{Kind: decrypt.Null, Text: "", Ciphertext: "", Keys: []string{}, Items: []*decrypt.Node{}}}}),
	has(decrypt.File{Name: decrypt.LoneValue, Data: []byte{}, Format: decrypt.YAML}),
	has(map[decrypt.Identity]bool{{AgeKeyFile: "", AWSProfile: "", AWSRole: "", ImpersonateServiceAccount: ""}: true}),
	has([]decrypt.Format{decrypt.JSON, decrypt.Dotenv, decrypt.INI, decrypt.Binary}),
	has([]decrypt.Kind{decrypt.Bool, decrypt.Int, decrypt.Float, decrypt.String, decrypt.List, decrypt.Map}),

	has[func(context.Context, string, ...option.ClientOption) (*gcpseed.Client, error)](gcpseed.New),
	has[func(...string) error](gcpseed.CheckIDs),
	has[func(*gcpseed.Client) error]((*gcpseed.Client).Close),
	has[func(*gcpseed.Client, context.Context, []string) (map[string]*pb.Secret, error)]((*gcpseed.Client).Describe),
	has[func(*gcpseed.Client, context.Context, []string) (map[string]gcpseed.Status, error)]((*gcpseed.Client).Status),
	has[func(*gcpseed.Client, context.Context, map[string]*pb.Secret, gcpseed.SeedOptions) (map[string]gcpseed.Outcome, error)](
		(*gcpseed.Client).Seed),
	has[func(*gcpseed.Client, context.Context, map[string][]byte, gcpseed.PushOptions) (map[string]gcpseed.Outcome, error)](
		(*gcpseed.Client).Push),
	has[func(gcpseed.SeedOptions) error](gcpseed.SeedOptions.Check),
	has[func(gcpseed.State) bool](gcpseed.State.Usable),
	has(gcpseed.ErrAPIDisabled),
	has(&gcpseed.Client{EnableWait: time.Second, Notify: func(string) {}}),
	has(map[gcpseed.SeedOptions]bool{{Placeholder: gcpseed.DefaultPlaceholder, DryRun: true}: true}),
	has(map[gcpseed.PushOptions]bool{{Overwrite: true, DryRun: true}: true}),
	has(map[gcpseed.Status]bool{{State: gcpseed.Missing, Version: gcpseed.MaxPayload}: true}),
	has([]gcpseed.State{gcpseed.Empty, gcpseed.Placeholder, gcpseed.Set, gcpseed.Disabled, gcpseed.Destroyed, gcpseed.Unknown}),
	has([]gcpseed.Outcome{gcpseed.Seeded, gcpseed.Kept, gcpseed.WouldSeed, gcpseed.Added, gcpseed.Unchanged, gcpseed.WouldAdd}),
}
