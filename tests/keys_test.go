package tests

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"filippo.io/age"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"

	"tfsecrets/tests/lab"
	"tfsecrets/tests/localaws"
	"tfsecrets/tests/localgcp"
	"tfsecrets/tests/sopsfile"
)

// Every file here is written by the real sops.

func (u *user) sopsEncrypt(keys ...string) {
	u.t.Helper()
	need(u.t, "sops")
	u.write("a.yaml", "a: value\n")
	u.run("sops", append(append([]string{"encrypt", "--in-place"}, keys...), "a.yaml")...)
}

func (u *user) opens(args ...string) {
	u.t.Helper()
	assert.Equal(u.t, map[string]string{"a": "value"}, u.result(append([]string{"decrypt", "--file", "a.yaml"}, args...)...))
}

func (u *user) cannotOpen(says string, args ...string) {
	u.t.Helper()
	assert.Contains(u.t, u.fails(append([]string{"decrypt", "--file", "a.yaml"}, args...)...), says)
}

func TestAgeKeys(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.sopsEncrypt("--age", sopsfile.NewKey().Public+","+key.Public)
	said := u.fails("decrypt", "--file", "a.yaml")
	assert.Len(t, regexp.MustCompile(`(?m)^  age age1\w+: looked in .*keys.txt \(no such file\); put `).FindAllString(said, -1), 2, said)

	u.with("HOME=").cannotOpen("no age key is given, and without HOME there is no default key file")

	key.Save(u.Home)
	u.opens("--age-key-file", "~/key.txt")
	u.with(`SOPS_AGE_KEY_FILE= "~/key.txt" `).opens()
	u.with("SOPS_AGE_KEY_CMD=sh -c 'test $SOPS_AGE_RECIPIENT = " + key.Public + " && cat ~/key.txt'").opens()
	u.with("SOPS_AGE_KEY_CMD=sleep 600").cannotOpen("no answer before the timeout", "--timeout", "1s")
	u.write("../h/.config/sops/age/keys.txt", key.Private)
	u.opens()

	hybrid, err := age.GenerateHybridIdentity()
	require.NoError(t, err)
	u.sopsEncrypt("--age", hybrid.Recipient().String())
	u.with("SOPS_AGE_KEY=" + hybrid.String()).opens()
}

func TestSSHKeys(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	_, edKey, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	plain, err := ssh.MarshalPrivateKey(edKey, "")
	require.NoError(t, err)
	for name, private := range map[string][]byte{"id_rsa": lab.RSAKey(), "id_ed25519": pem.EncodeToMemory(plain)} {
		signer, err := ssh.ParsePrivateKey(private)
		require.NoError(t, err)
		u.sopsEncrypt("--age", strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey()))))
		u.with("SOPS_AGE_SSH_PRIVATE_KEY_FILE=" + u.write("key", strings.ReplaceAll(string(private), "\n", "\r\n"))).opens()
		u.with("SOPS_AGE_SSH_PRIVATE_KEY_CMD=cat key").opens()
		u.write("../h/.ssh/"+name, string(private))
		u.opens()
	}

	require.NoError(t, os.RemoveAll(filepath.Join(u.Home, ".ssh")))
	locked, err := ssh.MarshalPrivateKeyWithPassphrase(edKey, "", []byte("made up"))
	require.NoError(t, err)
	u.cannotOpen("protected by a passphrase", "--age-key-file", u.write("key", string(pem.EncodeToMemory(locked))))
}

func TestPGP(t *testing.T) {
	t.Parallel()
	need(t, "gpg", "gpgconf")
	withKeyring := func() *user {
		u := newUser(t)
		u = u.with("GNUPGHOME=" + u.Home)
		t.Cleanup(func() { u.Run("gpgconf", "--kill", "all") })
		return u
	}
	generate := func(u *user, passphrase string) {
		u.write("../h/gpg-agent.conf", "s2k-count 65536\n")
		out := u.run("gpg", "--batch", "--status-fd=1", "--pinentry-mode=loopback", "--passphrase="+passphrase, "--quick-generate-key", "test", "default", "default").Out
		u.sopsEncrypt("--pgp", regexp.MustCompile(`KEY_CREATED \w (\w+)`).FindStringSubmatch(out)[1])
	}
	u, locked := withKeyring(), withKeyring()
	generate(u, "")
	u.opens()
	u.with("GNUPGHOME=" + locked.Home).cannotOpen("gpg has no secret key for it in " + locked.Home)
	u.with("SOPS_GPG_EXEC=absent").cannotOpen("gpg could not be started")

	for _, keyring := range []string{"secring.gpg", "pubring.gpg"} {
		u.run("gpg", "--batch", "--output", keyring, "--export-secret-keys")
		u.with("SOPS_GPG_EXEC=absent", "GNUPGHOME="+u.Dir).opens()
		require.NoError(t, os.Remove(filepath.Join(u.Dir, keyring)))
	}

	generate(locked, "made up")
	locked.run("gpgconf", "--reload", "gpg-agent")
	locked.cannotOpen("it may need a passphrase, and nothing here prompts")
}

func TestVault(t *testing.T) {
	t.Parallel()
	need(t, "vault")
	address := lab.FreeAddress()
	anonymous := newUser(t)
	u := anonymous.with("VAULT_TOKEN=made-up-root", "VAULT_ADDR=http://"+address)
	ready := func() bool {
		return lab.Listening(address)() && u.Run("vault", "secrets", "enable", "transit").Status == 0
	}
	require.NoError(t, u.Start(ready, "vault", "server", "-dev", "-dev-no-store-token", "-dev-root-token-id=made-up-root", "-dev-listen-address="+address))
	u.sopsEncrypt("--hc-vault-transit", "http://"+address+"/v1/transit/keys/sops")

	u.opens()
	anonymous.with("VAULT_TOKEN=made-up-root").opens()
	u.with("VAULT_TOKEN=made-up-wrong").cannotOpen("Vault answered 403 Forbidden; run `vault login`")
	u.with("SOPS_HC_VAULT_ALLOWLIST=none").cannotOpen("not on the allowlist")
	elsewhere := u.with("VAULT_ADDR=http://127.0.0.1:1")
	elsewhere.cannotOpen("the file names another address")
	elsewhere.with("SOPS_HC_VAULT_ALLOWLIST=http://" + address).opens()
	assertHides(t, "the console", u.printed.String(), "made-up")
}

func TestAWSKMS(t *testing.T) {
	t.Parallel()
	aws := &localaws.Cloud{}
	u := newUser(t, localaws.Env(serve(t, aws))...)
	permitted, other := u.with(localaws.Login(localaws.Permitted)...), u.with(localaws.Login("AKIDOTHER")...)
	permitted.sopsEncrypt("--kms", localaws.Key, "--encryption-context", "team:a")
	u.write("../h/.aws/credentials", "[team]\naws_access_key_id = "+localaws.Permitted+"\naws_secret_access_key = x\n")

	permitted.opens()
	u.cannotOpen("no credentials")
	other.cannotOpen("kms " + localaws.Key + ": tried the default AWS credentials in eu-west-1: KMS answered AccessDeniedException; allow")
	other.opens("--aws-profile", "team")
	other.cannotOpen("tried profile absent", "--aws-profile", "absent")
	other.cannotOpen("STS answered AccessDenied", "--aws-role", localaws.Role+"-other")
	other.opens("--aws-role", localaws.Role, "--file", "a.yaml", "--file", "a.yaml")
	assert.EqualValues(t, 1, aws.RolesAssumed.Load(), "three files share one login")
	assertHides(t, "the console", u.printed.String(), "AKIDOTHER")

	// The role and the profile that a file names.
	other.sopsEncrypt("--kms", localaws.Key+"+"+localaws.Role)
	other.opens()
	u.sopsEncrypt("--kms", localaws.Key, "--aws-profile", "team")
	u.opens()

	// CI has credentials in its environment, and not the author's profile.
	require.NoError(t, os.RemoveAll(filepath.Join(u.Home, ".aws")))
	permitted.opens()
	u.cannotOpen("the default AWS credentials in eu-west-1 (the file's profile team does not exist here): no credentials")
	other.cannotOpen("does not exist here): KMS answered AccessDeniedException")
}

func TestGoogleIdentity(t *testing.T) {
	t.Parallel()
	cloud := localgcp.New()
	url := serve(t, cloud)
	u := newUser(t, localgcp.Env(url)...)
	u.sopsEncrypt("--gcp-kms", localgcp.Key)
	account := serviceAccount(t, url, nil)
	path := u.write("account.json", account)
	editor, nobody := u.with("GOOGLE_OAUTH_ACCESS_TOKEN="+localgcp.Editor), u.with("GOOGLE_OAUTH_ACCESS_TOKEN=")

	// Cloud KMS and Secret Manager act as one identity.
	for _, owner := range []*user{
		u, nobody.with("GOOGLE_CREDENTIALS=" + account), nobody.with("GOOGLE_CLOUD_KEYFILE_JSON=" + path),
		nobody.with("GCLOUD_KEYFILE_JSON=" + path), nobody.with("GOOGLE_APPLICATION_CREDENTIALS=" + path),
		editor.with("GOOGLE_IMPERSONATE_SERVICE_ACCOUNT=" + localgcp.Admin),
	} {
		owner.opens()
		owner.result("status")
		assert.Equal(t, localgcp.Call{Permission: "secrets.list", Token: localgcp.Owner}, cloud.Calls()[len(cloud.Calls())-1])
	}
	editor.with("GOOGLE_CREDENTIALS=" + path).cannotOpen("tried GOOGLE_OAUTH_ACCESS_TOKEN: Cloud KMS answered PermissionDenied")
	editor.opens("--impersonate-service-account", localgcp.Admin)
	u.cannotOpen("iam.serviceAccounts.getAccessToken", "--impersonate-service-account", localgcp.Admin)
	nobody.with("GOOGLE_APPLICATION_CREDENTIALS=absent").cannotOpen("no usable Google credentials")

	for billing, want := range map[string]string{"payer": "payer", "": localgcp.Project} {
		u.with("GOOGLE_PROJECT=", "CLOUDSDK_CORE_PROJECT="+localgcp.Project, "USER_PROJECT_OVERRIDE=true", "GOOGLE_BILLING_PROJECT="+billing).result("status")
		assert.Equal(t, want, cloud.Calls()[len(cloud.Calls())-1].QuotaProject)
	}
}

func TestAHangingKMS(t *testing.T) {
	t.Parallel()
	u, _ := cloudUser(t)
	u = u.with(localaws.Env(serve(t, &localaws.Cloud{}))...).with(localaws.Login(localaws.Permitted)...)
	u.sopsEncrypt("--kms", localaws.Key, "--gcp-kms", localgcp.Key, "--age", key.Public)
	var asked atomic.Int64
	over := make(chan struct{})
	defer close(over)
	u = u.with(localaws.Env(serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		asked.Add(1)
		<-over
	})))...)

	u.opens()
	assert.Zero(t, asked.Load(), "the age key works, so no KMS is asked")
	u = u.with("SOPS_AGE_KEY=")
	u.opens()
	assert.Positive(t, asked.Load(), "Cloud KMS was tried beside the one that hangs")
	u.with("GOOGLE_OAUTH_ACCESS_TOKEN="+localgcp.Viewer).cannotOpen("no answer before the timeout", "--timeout", "1s")
	assert.Regexp(t, "kms "+localaws.Key+": .*no answer before the timeout", u.printed.String())
}

func TestKeyGroups(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	keys := []sopsfile.Key{sopsfile.NewKey(), sopsfile.NewKey(), sopsfile.NewKey()}
	u.write(".sops.yaml", fmt.Sprintf("creation_rules:\n- shamir_threshold: 2\n  key_groups: [{age: [%s]}, {age: [%s]}, {age: [%s]}]\n",
		keys[0].Public, keys[1].Public, keys[2].Public))
	u.sopsEncrypt()
	u.with("SOPS_AGE_KEY=" + keys[0].Private + "\n" + keys[2].Private).opens()
	u.with("SOPS_AGE_KEY=" + keys[0].Private).cannotOpen("2 of its 3 key groups must open, and 1 did):\n  group 2, age " + keys[1].Public)
}
