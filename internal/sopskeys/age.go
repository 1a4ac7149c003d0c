package sopskeys

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"filippo.io/age"
	"filippo.io/age/armor"
	sopsage "github.com/getsops/sops/v3/age"
	"github.com/google/shlex"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
	"tfsecrets/internal/proc"
)

const maxKeyFile = 16 << 20

// ageSource is one place where identities may be.
type ageSource struct {
	name string
	read func() ([]byte, error)
	// A command is told the recipient, so its answer holds for that one only.
	recipient string
}

func (r *Ring) age(ctx context.Context, key *sopsage.MasterKey) ([]byte, error) {
	var looked []string
	for _, source := range r.ageSources(ctx, key.Recipient) {
		identities, err := once(ctx, r, "age\x00"+source.name+source.recipient, func() ([]age.Identity, error) {
			data, err := source.read()
			if err != nil {
				return nil, err
			}
			return parseIdentities(data)
		})
		if err == nil {
			var part []byte
			if part, err = openAge(key.EncryptedKey, identities); err == nil || errors.Is(err, errDamaged) {
				return part, err
			}
		}
		looked = append(looked, source.name+" ("+fault.Of(err).Cause+")")
	}
	const next = "put this recipient's private key in a file and name it in age_key_file or SOPS_AGE_KEY_FILE, or set SOPS_AGE_KEY"
	if looked == nil {
		return nil, fault.New("no age key is given, and without HOME there is no default key file").Hint(next)
	}
	return nil, fault.New("looked in %s", strings.Join(looked, ", ")).Hint(next)
}

func openAge(armored string, identities []age.Identity) ([]byte, error) {
	plain, err := age.Decrypt(armor.NewReader(strings.NewReader(armored)), identities...)
	if _, ok := errors.AsType[*age.NoIdentityMatchError](err); ok {
		return nil, fault.New("holds other keys")
	}
	if _, ok := errors.AsType[*armor.Error](err); ok {
		return nil, errDamaged
	}
	if err != nil {
		return nil, fault.New("a plugin failed or wanted to prompt, or the entry is damaged")
	}
	part, err := io.ReadAll(plain)
	if err != nil {
		return nil, errDamaged
	}
	return part, nil
}

// ageSources lists every place that sops reads, with commands last.
func (r *Ring) ageSources(ctx context.Context, recipient string) []ageSource {
	var sources []ageSource
	if r.AgeKeyFile != "" {
		sources = append(sources, namedFile("age_key_file", r.AgeKeyFile))
	}
	if text := os.Getenv(sopsage.SopsAgeKeyEnv); text != "" {
		sources = append(sources, ageSource{name: sopsage.SopsAgeKeyEnv, read: func() ([]byte, error) { return []byte(text), nil }})
	}
	for _, variable := range []string{sopsage.SopsAgeKeyFileEnv, sopsage.SopsAgeSshPrivateKeyFileEnv} {
		if path := os.Getenv(variable); path != "" {
			sources = append(sources, namedFile(variable, path))
		}
	}
	for _, path := range defaultKeyFiles(recipient) {
		sources = append(sources, keyFile(path, path))
	}
	for _, variable := range []string{sopsage.SopsAgeKeyCmdEnv, sopsage.SopsAgeSshPrivateKeyCmdEnv} {
		if line, set := os.LookupEnv(variable); set {
			sources = append(sources, ageSource{name: variable, recipient: recipient, read: func() ([]byte, error) {
				return keyCommand(ctx, line, recipient)
			}})
		}
	}
	return sources
}

func defaultKeyFiles(recipient string) []string {
	// sops honours the variable on macOS too, where Go does not.
	config := os.Getenv("XDG_CONFIG_HOME")
	if config == "" {
		config, _ = os.UserConfigDir()
	}
	var paths []string
	if config != "" {
		paths = append(paths, filepath.Join(config, filepath.FromSlash(sopsage.SopsAgeKeyUserConfigPath)))
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(recipient, "ssh-") {
		paths = append(paths, filepath.Join(home, ".ssh", "id_ed25519"), filepath.Join(home, ".ssh", "id_rsa"))
	}
	return paths
}

// namedFile shows the path only when it is plainly one: people paste the key itself.
func namedFile(setting, path string) ageSource {
	path = input.Home(input.Unquote(path))
	if _, err := os.Stat(path); err != nil && (fault.Name(path) == fault.Hidden || !strings.ContainsAny(path, `./\`)) {
		return ageSource{name: setting, read: func() ([]byte, error) {
			return nil, fault.New("no such file; it takes a path, and a key itself belongs in SOPS_AGE_KEY")
		}}
	}
	return keyFile(setting+" "+path, path)
}

func keyFile(name, path string) ageSource {
	return ageSource{name: name, read: func() ([]byte, error) { return input.File(path, maxKeyFile) }}
}

func keyCommand(ctx context.Context, line, recipient string) ([]byte, error) {
	args, err := shlex.Split(line)
	if err != nil || len(args) == 0 {
		return nil, fault.New("is empty or has an unclosed quote")
	}
	cmd := proc.Helper(ctx, args[0], args[1:]...)
	cmd.Env = append(os.Environ(), sopsage.SopsAgeRecipientEnv+"="+recipient)
	var out bytes.Buffer
	cmd.Stdout = &out
	err = cmd.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return nil, errNoAnswer
	case exited:
		return nil, fault.New("the command ended with status %d", exit.ExitCode())
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, fault.New("the command could not be started")
	}
	return out.Bytes(), nil
}
