package sopskeys

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/getsops/sops/v3/pgp"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
	"tfsecrets/internal/proc"
)

// noPinentry is gpg's status when a passphrase was needed. Newer versions say NO_SECKEY as well.
const noPinentry = "ERROR pkdecrypt_failed 67108949"

func unwrapPGP(ctx context.Context, key *pgp.MasterKey) ([]byte, error) {
	home := input.Home(cmp.Or(os.Getenv("GNUPGHOME"), "~/.gnupg"))
	for _, name := range []string{"secring.gpg", "pubring.gpg"} {
		if part := fromKeyring(filepath.Join(home, name), key.EncryptedKey); part != nil {
			return part, nil
		}
	}
	cmd := proc.Helper(ctx, cmp.Or(os.Getenv(pgp.SopsGpgExecEnv), "gpg"),
		"--batch", "--no-tty", "--pinentry-mode", "error", "--status-fd", "2", "--decrypt")
	var out, status bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(key.EncryptedKey), &out, &status
	err := cmd.Run()
	_, exited := errors.AsType[*exec.ExitError](err)
	said := func(keyword string) bool { return strings.Contains(status.String(), "[GNUPG:] "+keyword) }
	switch {
	case (err == nil || errors.Is(err, exec.ErrWaitDelay)) && out.Len() > 0:
		return out.Bytes(), nil
	case ctx.Err() != nil:
		return nil, fault.New("gpg gave no answer before the timeout").Hint("check gpg-agent and any smart card")
	case err != nil && !exited:
		return nil, fault.New("gpg could not be started").Hint("install GnuPG, or name it in %s", pgp.SopsGpgExecEnv)
	case said("NODATA"):
		return nil, errDamaged
	case said("NO_SECKEY") && !said(noPinentry):
		return nil, fault.New("gpg has no secret key for it in %s", home).Hint("run `gpg --import`, or set GNUPGHOME")
	}
	return nil, fault.New("gpg could not use the key in %s: it may need a passphrase, and nothing here prompts", home).
		Hint("unlock it in gpg-agent first, for example with one `sops decrypt`")
}

// fromKeyring takes a secret key from a GnuPG 1 keyring, as sops does on machines without gpg.
func fromKeyring(path, message string) []byte {
	data, err := input.File(path, maxKeyFile)
	if err != nil {
		return nil
	}
	ring, err := openpgp.ReadKeyRing(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	block, err := armor.Decode(strings.NewReader(message))
	if err != nil {
		return nil
	}
	plain, err := openpgp.ReadMessage(block.Body, ring, nil, nil)
	if err != nil {
		return nil
	}
	part, err := io.ReadAll(plain.UnverifiedBody)
	if err != nil {
		return nil
	}
	return part
}
