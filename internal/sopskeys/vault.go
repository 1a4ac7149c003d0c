package sopskeys

import (
	"context"
	"errors"
	"net/http"
	"os"
	"strings"

	"github.com/getsops/sops/v3/hcvault"
	"github.com/hashicorp/vault/api"

	"tfsecrets/internal/fault"
)

func (r *Ring) vault(ctx context.Context, key *hcvault.MasterKey) ([]byte, error) {
	const allowHint = "if you trust that address, list it in " + hcvault.SopsHCVaultAllowlist
	// The address is not under the MAC, so an edited file could collect the token.
	own := strings.TrimRight(os.Getenv(api.EnvVaultAddress), "/")
	if own != "" && os.Getenv(hcvault.SopsHCVaultAllowlist) == "" && own != strings.TrimRight(key.VaultAddress, "/") {
		return nil, fault.New("not tried: the token belongs to VAULT_ADDR, and the file names another address").Hint(allowHint)
	}
	client, _ := once(ctx, r, "vault", func() (*http.Client, error) { return api.DefaultConfig().HttpClient, nil })
	hcvault.NewHTTPClient(client).ApplyToMasterKey(key)

	part, err := key.DecryptContext(ctx)
	const tried, next = "the token in VAULT_TOKEN or ~/.vault-token", "run `vault login`; the token needs update on the key's decrypt path"
	if refusal, ok := errors.AsType[*api.ResponseError](err); ok {
		return nil, fault.New("tried %s: Vault answered %d %s", tried, refusal.StatusCode, http.StatusText(refusal.StatusCode)).Hint(next)
	}
	if err != nil && strings.HasPrefix(err.Error(), "Allowlist") {
		return nil, fault.New("not tried: the address is not on the allowlist").Hint(allowHint)
	}
	return part, plainly(err, tried, next)
}
