package tests

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/getsops/sops/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tfsecrets/tests/sopsfile"
)

const planted = "hunter2PLANTED"

// TestBadInputNamesItsCauseAndNoSecret plants a marker in each kind of bad input.
func TestBadInputNamesItsCauseAndNoSecret(t *testing.T) {
	t.Parallel()
	var (
		yaml   = string(key.Encrypt("yaml", "a: "+planted+"\nl:\n  # c\n  - b: "+planted+"\nc_unencrypted: x\n"))
		other  = string(key.Encrypt("yaml", "z: "+planted+"\n"))
		js     = string(key.Encrypt("json", `{"a": "`+planted+`"}`))
		dotenv = string(key.Encrypt("dotenv", "A="+planted+"\nB=2\n"))
		ini    = string(key.Encrypt("ini", "[s]\na = "+planted+"\n"))
		lines  = strings.SplitAfter(dotenv, "\n")
	)
	sub := func(text, pattern, with string) string {
		at := regexp.MustCompile(pattern).FindStringIndex(text)
		require.NotNil(t, at, pattern)
		return text[:at[0]] + with + text[at[1]:]
	}
	bomb := "x0: &x0 [" + planted + "]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("x%d: &x%d [*x%d, *x%[3]d]\n", i, i, i-1)
	}
	stranger := sopsfile.NewKey()
	noKey := "SOPS_AGE_KEY="

	for name, c := range map[string]struct {
		file      string
		args, env []string
		stdin     string
		status    int
		says      string
	}{
		"plain YAML":              {file: "a: " + planted, says: "not encrypted"},
		"plain text":              {file: planted, says: "not encrypted"},
		"plain JSON list":         {file: `["` + planted + `"]`, says: "not encrypted"},
		"empty":                   {file: "\n", says: "is empty"},
		"LFS pointer":             {file: "version https://git-lfs.github.com/spec/v1\noid sha256:" + planted, says: "Git LFS pointer"},
		"merge conflict":          {file: "<<<<<<< HEAD\nn: " + planted + "\n=======\n>>>>>>> b\n" + yaml, says: "merge conflict at line 1"},
		"conflict in dotenv":      {file: dotenv + "<<<<<<< HEAD\nN=" + planted + "\n=======\n>>>>>>> b\n", says: "merge conflict"},
		"value added":             {file: "new: " + planted + "\n" + yaml, says: "the value at new is not encrypted"},
		"number added":            {file: sub(yaml, `b: ENC.*`, "b: 2718281828"), says: "the value at l.0.b is not encrypted"},
		"value added to dotenv":   {file: "NEW=" + planted + "\n" + dotenv, says: "the value at NEW is not encrypted"},
		"URL pasted into dotenv":  {file: "postgres://u:" + planted + "@db?ssl=on\n" + dotenv, says: "the value at entry 1,"},
		"base64 pasted into INI":  {file: sub(ini, `\[s\]\n`, "[s]\n"+planted+"==\n"), says: "the value at entry 1,"},
		"URL pasted twice":        {file: strings.Repeat("postgres://u:"+planted+"@db?ssl=on\n", 2) + dotenv, says: "duplicate key <not shown"},
		"base64 pasted twice":     {file: strings.Repeat(planted+"==\n", 2) + dotenv, says: "duplicate key <not shown"},
		"base64 with one = twice": {file: strings.Repeat(planted+"x=\n", 2) + dotenv, says: "duplicate key <not shown"},
		"URL as an encrypted key": {file: string(key.Encrypt("dotenv", "postgres://u:"+planted+"@db?ssl=on\n")), args: []string{"--select=x"}, says: "has the keys: <not shown"},
		"text after a value":      {file: sub(yaml, `type:str\]`, "type:str] "+planted), says: "the value at a is not whole"},
		"wrong type tag":          {file: sub(yaml, "type:str", "type:int"), says: "the value at a does not have the type"},
		"unknown type tag":        {file: sub(yaml, "type:str", "type:"+planted), says: "the value at a does not have the type"},
		"comment tag":             {file: sub(yaml, "type:str", "type:comment"), says: "a comment stands where a value belongs"},
		"key renamed":             {file: sub(yaml, "a: ", "k: "), says: "the value at k does not decrypt"},
		"short nonce":             {file: sub(yaml, "iv:[^,]*", "iv:AAAA"), says: "the value at a is not whole"},
		"clear value edited":      {file: sub(yaml, "c_unencrypted: x", "c_unencrypted: "+planted), says: "MAC does not match"},
		"accent decomposed":       {file: sub(yaml, "c_unencrypted: x", "c_unencrypted: e\u0301"+planted), says: "the Unicode form of c_unencrypted"},
		"value removed":           {file: sub(yaml, "a: .*\n", ""), says: "MAC does not match"},
		"reordered":               {file: lines[1] + lines[0] + strings.Join(lines[2:], ""), says: "edited or reordered by hand"},
		"date edited":             {file: sub(yaml, `lastmodified: "\d+`, `lastmodified: "1999`), says: "MAC cannot be read"},
		"MAC removed":             {file: sub(yaml, `mac: .*`, `mac: ""`), says: "MAC cannot be read"},
		"bad metadata":            {file: sub(yaml, `lastmodified: .*`, "lastmodified: "+planted), says: "metadata is damaged"},
		"metadata cut off":        {file: sub(yaml, `(?s)sops:.*`, ""), says: "no sops metadata"},
		"joined YAML":             {file: yaml + other, says: "two sops files were joined"},
		"joined documents":        {file: yaml + "---\n" + other, says: "two sops files were joined"},
		"joined JSON":             {file: js + js, says: "two sops files were joined"},
		"joined dotenv":           {file: dotenv + dotenv, says: "two sops files were joined"},
		"joined INI":              {file: ini + ini, says: "two sops files were joined"},
		"duplicate in YAML":       {file: "a: " + planted + "\n" + yaml, says: "duplicate key a"},
		"duplicate in JSON":       {file: sub(js, "{", `{"a": "`+planted+`",`), says: "duplicate key a"},
		"duplicate in dotenv":     {file: "A=" + planted + "\n" + dotenv, says: "duplicate key A"},
		"duplicate in INI":        {file: sub(ini, `\[s\]\n`, "[s]\na = "+planted+"\n"), says: "duplicate key s.a"},
		"bad YAML":                {file: "x: 1\ny: " + planted + ": b\n" + yaml, says: "not valid yaml near line 2"},
		"unknown anchor":          {file: "x: *" + planted + "\n" + yaml, says: "not valid yaml"},
		"map as a key":            {file: "x: 1\n{" + planted + ": 1}: x\n" + yaml, says: "is not text"},
		"bad JSON":                {file: sub(js, `"a": "`, `"x": `+planted+`, "a": "`), says: "not valid json near line 2"},
		"JSON cut short":          {file: js[:len(js)-3], says: "ends too early"},
		"bad dotenv line":         {file: dotenv + planted + "\n", says: "not valid dotenv near line"},
		"bad INI line":            {file: planted + "\n" + ini, says: "not valid ini"},
		"Latin-1":                 {file: sub(yaml, "c_unencrypted: x", "c_unencrypted: \xe9"+planted), says: "not UTF-8"},
		"wrong format":            {file: yaml, args: []string{"--format=dotenv"}, says: "is a sops yaml file, but format says dotenv"},
		"alias cycle":             {file: yaml + "---\nx: &x [" + planted + ", *x]\n", says: "aliases"},
		"alias bomb":              {file: yaml + "---\n" + bomb, says: "aliases"},
		"deep YAML":               {file: "x: " + strings.Repeat("[", 300) + planted + strings.Repeat("]", 300) + "\n" + yaml, says: "200 levels"},
		"very deep YAML":          {file: "x: " + strings.Repeat("[", 1e5) + "\n" + yaml, says: "200 levels"},
		"very deep JSON":          {file: `{"x":` + strings.Repeat("[", 1e7) + js, says: "200 levels"},
		"not UTF-8":               {file: string(key.Encrypt("binary", "\xff"+planted)), says: "value is not UTF-8"},
		"no match":                {file: yaml, args: []string{"--select", `l.#(b=="` + planted + `x")`}, says: "nothing matches"},

		"wrong key":             {file: yaml, env: []string{"SOPS_AGE_KEY=" + stranger.Private}, says: "SOPS_AGE_KEY (holds other keys)"},
		"broken key":            {file: yaml, env: []string{"SOPS_AGE_KEY=AGE-SECRET-KEY-1" + planted}, says: "damaged or cut short"},
		"key for its path":      {file: yaml, env: []string{noKey, "SOPS_AGE_KEY_FILE=" + key.Private}, says: "it takes a path"},
		"key for the option":    {file: yaml, env: []string{noKey}, args: []string{"--age-key-file", "# a/b\n" + key.Private}, says: "it takes a path"},
		"word for a key's path": {file: yaml, env: []string{noKey, "SOPS_AGE_KEY_FILE=" + planted}, says: "it takes a path"},
		"empty key command":     {file: yaml, env: []string{noKey, "SOPS_AGE_KEY_CMD="}, says: "SOPS_AGE_KEY_CMD (is empty"},
		"failing key command":   {file: yaml, env: []string{noKey, "SOPS_AGE_KEY_CMD=sh -c 'echo " + planted + " >&2; exit 4'"}, says: "status 4"},
		"damaged data key":      {file: sub(yaml, "-----END", planted), says: "metadata is damaged"},

		"text for file":      {args: []string{"--file", "a: " + planted + "\n"}, says: "file takes a path"},
		"unknown flag":       {args: []string{"--password=" + planted}, status: 2, says: "unknown option --password"},
		"stray argument":     {args: []string{planted}, status: 2, says: "--file"},
		"bad choice":         {args: []string{"--output", planted}, status: 2, says: "option output"},
		"bad duration":       {args: []string{"--timeout", planted}, status: 2, says: "option timeout"},
		"bad map":            {args: []string{"--pick", planted}, status: 2, says: "option pick"},
		"bad query":          {stdin: `{"content": "` + planted, status: 2, says: "not one JSON object"},
		"unknown key":        {stdin: `{"token": "` + planted + `"}`, status: 2, says: "unknown option token"},
		"login and digest":   {args: []string{"--chart", "oci://me:" + planted + "@127.0.0.1:1/a@sha256:ab"}, says: "not a registry address"},
		"path for content":   {args: []string{"--content", "a.yaml"}, status: 2, says: "content takes"},
		"null pick":          {stdin: `{"file": "a", "pick": {"a": null}}`, status: 2, says: "pick"},
		"empty pick":         {stdin: `{"file": "a", "pick": "{}"}`, status: 2, says: "pick"},
		"login in a chart's": {args: []string{"--chart", "oci://me:" + planted + "@127.0.0.1:1/a"}, says: "not a registry address"},
	} {
		t.Run(name, func(t *testing.T) {
			u := keyHolder(t).with(c.env...)
			if c.file != "" {
				c.args = append(c.args, "--file", u.write("secrets", c.file))
			}
			r := u.Pipe(c.stdin, "tfsecrets", append([]string{"decrypt"}, c.args...)...)
			assert.Equal(t, max(c.status, 1), r.Status)
			assert.Empty(t, r.Out)
			assert.Contains(t, r.Err, c.says)
			assert.Contains(t, r.Err, "tfsecrets: hint: ")
			for _, secret := range []string{planted, "2718281828", key.Private[16:], stranger.Private[16:]} {
				assertHides(t, "the error", r.Err, secret)
			}
			assert.NotRegexp(t, "[0-9A-Fa-f]{32}", r.Err, "a hash")
		})
	}
}

func TestOtherCommandsKeepSecretsOutOfErrors(t *testing.T) {
	t.Parallel()
	u, _ := cloudUser(t)
	u = u.with("GOOGLE_SDK_GO_LOGGING_LEVEL=debug", "GODEBUG=http2debug=2")
	u.encrypt("a.yaml", "a.b: "+planted+"\nl: [1, '2', "+planted+"]\n")
	u.write("added.yaml", "new: "+planted+"\n"+u.read("a.yaml"))
	u.fails("helm", "--file", "a.yaml")
	u.fails("helm", "--file", "added.yaml", "--output", "sealed")
	u.exits(2, "tfsecrets", "helm", "--file", "a.yaml", "--overridden-by", "a: [*"+planted)
	u.fails("push", "--file", "a.yaml")
	u.fails("push", "--secret", "a", "--value-file", planted)
	for _, pasted := range []string{"a=" + planted, planted + "==", "postgres://u:" + planted + "@h/db?ssl=true"} {
		u.exits(2, "tfsecrets", "seed", "--secret", pasted)
	}
	u.write("url.env", string(key.Encrypt("dotenv", "postgres://u:"+planted+"@db.example.com/db?ssl=true\n")))
	u.fails("helm", "--file", "url.env")
	u.fails("push", "--file", "url.env")
	u.fails("push", "--file", "url.env", "--secret", "a")
	u.exits(2, "tfsecrets", "seed", "--secret", "a", "--placeholder", planted)
	u.run("tfsecrets", "push", "--file", "a.yaml", "--pick", "a=l.2")
	assert.Contains(t, u.with("GOOGLE_OAUTH_ACCESS_TOKEN="+planted).fails("status"), "did not accept the credentials")
	for _, value := range []string{planted, `{"type": "` + planted + `"}`, `{"type": "service_account", "private_key": "` + planted + `"}`} {
		assert.Contains(t, u.with("GOOGLE_OAUTH_ACCESS_TOKEN=", "GOOGLE_CREDENTIALS="+value).fails("status"), "GOOGLE_CREDENTIALS")
	}
	assertHides(t, "the console", u.printed.String(), planted)
}

func TestSuccessIsSilent(t *testing.T) {
	t.Parallel()
	u := keyHolder(t)
	// sops logs a comment that was added by hand, and crashes on type:bytes.
	file := key.EncryptTree("yaml", sops.TreeBranches{{{Key: "a", Value: "x"}}}, sops.Metadata{})
	query, err := json.Marshal(map[string]string{"content": "# " + planted + "\n" + strings.Replace(string(file), "type:str", "type:bytes", 1)})
	require.NoError(t, err)
	r := u.Pipe(string(query), "tfsecrets", "decrypt")
	assert.Equal(t, `{"a":"x"}`+"\n", r.Console())
}

func TestSizeLimit(t *testing.T) {
	t.Parallel()
	u := keyHolder(t)
	require.NoError(t, os.Truncate(u.write("large.yaml", ""), 64<<20+1))
	assert.Contains(t, u.fails("decrypt", "--file", "large.yaml"), "the limit is 64 MiB")
	assert.Contains(t, u.fails("decrypt", "--file", "/dev/zero"), "the limit is 64 MiB")
}

func TestFlagsNeverWaitOnStandardInput(t *testing.T) {
	t.Parallel()
	u := keyHolder(t)
	u.encrypt("a.yaml", "a: x\n")
	silent, writer, err := os.Pipe()
	require.NoError(t, err)
	defer writer.Close()
	cmd := u.Command("tfsecrets", "decrypt", "--file", "a.yaml")
	cmd.Stdin = silent
	out, err := cmd.Output()
	require.NoError(t, err)
	assert.JSONEq(t, `{"a":"x"}`, string(out))
}
