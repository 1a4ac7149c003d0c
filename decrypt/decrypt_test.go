package decrypt

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/getsops/sops/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"tfsecrets/tests/sopsfile"
)

var samples = map[string]struct{ plain, json string }{
	"yaml":   {"# top\na: é\nl:\n  # inside\n  - 1\nb_unencrypted: clear\n", `{"a":"é","l":[1],"b_unencrypted":"clear"}`},
	"json":   {`{"a":"é","b_unencrypted":"clear"}`, `{"a":"é","b_unencrypted":"clear"}`},
	"dotenv": {"# top\nA=é\nB_unencrypted=clear\nEMPTY=\n", `{"A":"é","B_unencrypted":"clear","EMPTY":""}`},
	"ini":    {"[s]\n; about\na = é\nb_unencrypted = clear\n", `{"s":{"a":"é","b_unencrypted":"clear"}}`},
	"binary": {"é\r\n", `"é\r\n"`},
}

func jsonOf(t *testing.T, doc *Document, err error) string {
	t.Helper()
	require.NoError(t, err)
	texts := make([]string, len(doc.Roots))
	for i, root := range doc.Roots {
		texts[i] = string(appendJSON(nil, root))
	}
	return strings.Join(texts, " ")
}

func TestFilesAsSaved(t *testing.T) {
	open := opener(t)
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string {
			out, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n"))
			return out
		}
	}
	respell := func(layout string, zone *time.Location) func(string) string {
		return func(s string) string {
			return regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]{8}Z`).ReplaceAllStringFunc(s, func(stamp string) string {
				at, _ := time.Parse(time.RFC3339, stamp)
				return at.In(zone).Format(layout)
			})
		}
	}
	saves := map[string]func(string) string{
		"clean":             func(s string) string { return s },
		"CRLF":              func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":                func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"BOM":               func(s string) string { return "\ufeff" + s },
		"UTF-16LE":          utf16(unicode.LittleEndian),
		"UTF-16BE":          utf16(unicode.BigEndian),
		"no final newline":  strings.TrimSpace,
		"blank lines":       func(s string) string { return "\n  \n" + s + "\n  \n\n" },
		"spaces after ENC":  func(s string) string { return strings.ReplaceAll(s, "]\n", "]  \n") },
		"comment after ENC": func(s string) string { return strings.ReplaceAll(s, "str]\n", "str] # mine\n") },
		"time with a space": respell("2006-01-02 15:04:05+00:00", time.UTC),
		"time elsewhere":    respell("2006-01-02T15:04:05-0700", time.FixedZone("", 330*60)),
	}
	for format, sample := range samples {
		file := string(key.Encrypt(format, sample.plain))
		for how, save := range saves {
			for _, name := range []string{"", "A.YML", "a.yaml.enc", ".env.production"} {
				t.Run(format+" "+how+" "+name, func(t *testing.T) {
					doc, err := open(name, []byte(save(file)))
					assert.Equal(t, sample.json, jsonOf(t, doc, err))
				})
			}
		}
	}

	file := string(key.Encrypt("yaml", samples["yaml"].plain))
	for how, saved := range map[string]string{
		"unquoted lastmodified": regexp.MustCompile(`lastmodified: "(.*)"`).ReplaceAllString(file, "lastmodified: $1"),
		"document markers":      "---\n" + file + "...\n",
		"trailing separator":    file + "---\n",
		"directive":             "%YAML 1.1\n---\n" + file,
		"added comment":         "# yaml-language-server: $schema=x\n---\n" + file,
	} {
		t.Run(how, func(t *testing.T) {
			require.NotEqual(t, file, saved)
			doc, err := open("a.yaml", []byte(saved))
			assert.Equal(t, samples["yaml"].json, jsonOf(t, doc, err))
		})
	}
}

func TestValues(t *testing.T) {
	open := opener(t)
	for name, c := range map[string]struct{ format, file, plain, want string }{
		"numbers":          {"yaml", "", "a: 9223372036854775807\nb: 1e21\nc: 1e-7\nd: 0x10\n", `{"a":9223372036854775807,"b":1000000000000000000000,"c":0.0000001,"d":16}`},
		"negative zero":    {"yaml", "", "a: -0.0\n", `{"a":-0}`},
		"null":             {"yaml", "", "a: null\nb: 'null'\nc: ''\n", `{"a":null,"b":"null","c":""}`},
		"dates":            {"yaml", "", "a: 2030-01-02\nb: '2030-01-02'\n", `{"a":"2030-01-02T00:00:00Z","b":"2030-01-02"}`},
		"documents":        {"yaml", "", "a: 1\n---\na: 2\n", `{"a":1} {"a":2}`},
		"merge keys":       {"yaml", "", "x: &x {a: 1, b: 1}\nz: {<<: [*x, {b: 2, c: 2}], a: 3}\n", `{"x":{"a":1,"b":1},"z":{"a":3,"b":1,"c":2}}`},
		"no merge in JSON": {"json", "", `{"<<": {"a": 1}}`, `{"<<":{"a":1}}`},
		"data in .json":    {"json", "a.JSON", `{"data": "x"}`, `{"data":"x"}`},
		"data elsewhere":   {"json", "a.json.enc", `{"data": "x"}`, `"x"`},
		"dotenv verbatim":  {"dotenv", "", "export A=\"x\"\nB=a\\nb=c\n", `{"export A":"\"x\"","B":"a\nb=c"}`},
		"dotenv's own CR":  {"dotenv", "", "A=x\r\nB_unencrypted=y\r\n", `{"A":"x\r","B_unencrypted":"y\r"}`},
		"INI at the top":   {"ini", "", "a = 1\n[s]\nb = 2\n[empty]\n", `{"DEFAULT":{"a":"1"},"s":{"b":"2"},"empty":{}}`},
		"INI DEFAULT":      {"ini", "", "[DEFAULT]\na = 1\n", `{"DEFAULT":{"a":"1"}}`},
		"INI long text":    {"ini", "", "[s]\na_unencrypted = \"\"\"x = 1\nx = 2\nsops:\n\"\"\"\n", `{"s":{"a_unencrypted":"x = 1\nx = 2\nsops:\n"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			doc, err := open(c.file, key.Encrypt(c.format, c.plain))
			assert.Equal(t, c.want, jsonOf(t, doc, err))
			_, err = doc.Raw()
			assert.NoError(t, err)
		})
	}
}

func TestPartialEncryption(t *testing.T) {
	open := opener(t)
	const plain = "# mark\nfirst: 1\nsecond_x: 2\n# mark\nthird:\n  - 3\n"
	for want, meta := range map[string]sops.Metadata{
		"first third.0":  {UnencryptedSuffix: "_x"},
		"second_x":       {EncryptedSuffix: "_x"},
		"first second_x": {UnencryptedRegex: "^th"},
		"third.0":        {EncryptedRegex: "^th", MACOnlyEncrypted: true},
		"second_x ":      {UnencryptedCommentRegex: "mark"},
		"first third.0 ": {EncryptedCommentRegex: "mark"},
	} {
		file := key.EncryptWith("yaml", plain, meta)
		doc, err := open("", file)
		assert.Equal(t, `{"first":1,"second_x":2,"third":[3]}`, jsonOf(t, doc, err))
		inspected, err := Inspect(File{Data: file})
		require.NoError(t, err)
		for _, root := range []*Node{doc.Roots[0], inspected.Roots[0]} {
			var secret []string
			for path, leaf := range root.Leaves() {
				if leaf.Ciphertext != "" {
					secret = append(secret, path.String())
				}
			}
			assert.Equal(t, strings.Fields(want), secret)
		}
	}
}

func TestSelect(t *testing.T) {
	doc, err := opener(t)("", key.Encrypt("yaml", "users: [{name: a, id: 9007199254740993}, {name: b, id: 2}]\nnone: null\nblob: !!binary /w==\ninf: .inf\n"+
		"text: '[12345678901234567890.5,1.10,1.5e3,1e-7]'\nbad: '{oops'\n"))
	require.NoError(t, err)
	for path, want := range map[string]string{
		"text.@fromstr":         `[12345678901234567890.5,1.10,1500,0.0000001]`,
		"users.#":               `2`,
		"users.#.name":          `["a","b"]`,
		`users.#(name=="a").id`: `9007199254740993`,
		`{"n":users.1.name}`:    `{"n":"b"}`,
		"users|@reverse|0.id":   `2`,
		"none":                  `null`,
		"no*":                   `null`,
		"bl?b":                  "\"\xff\"",
	} {
		found, err := doc.Roots[0].Select(path)
		require.NoError(t, err, path)
		assert.Equal(t, want, string(appendJSON(nil, found)), path)
	}
	for path, want := range map[string]string{
		"users.2": "nothing matches users.2", "none.x": "nothing matches", `users.#(name=="guess")`: "nothing matches users.#(...)",
		"nope.@tostr": "nothing matches nope", "bad.@fromstr": "not JSON",
		"blob|@tostr": "not UTF-8", "{users.0.id,users.1.id}": "the same key",
	} {
		_, err := doc.Roots[0].Select(path)
		require.ErrorContains(t, err, want)
	}
	for _, path := range []string{"blob", "inf"} {
		value, err := doc.Roots[0].Select(path)
		require.NoError(t, err)
		_, err = (&Node{Kind: Map, Keys: []string{path}, Items: []*Node{value}}).JSON()
		require.ErrorContains(t, err, path+" is not")
	}
}

func TestRawKeepsWhatTheEmitterLoses(t *testing.T) {
	const value = "\tindented\nlines"
	doc, err := opener(t)("", key.EncryptTree("yaml", sops.TreeBranches{{{Key: "a", Value: value}}}, sops.Metadata{}))
	require.NoError(t, err)
	raw, err := doc.Raw()
	require.NoError(t, err)
	back, err := sopsfile.Store("yaml").LoadPlainFile([]byte(raw))
	require.NoError(t, err)
	assert.Equal(t, value, back[0][0].Value)
}

func TestFileWrittenInAnotherTimeZone(t *testing.T) {
	doc, err := opener(t)("", key.EncryptWith("yaml", "a: 1\n", sops.Metadata{LastModified: time.Now().In(time.FixedZone("", 3600))}))
	assert.JSONEq(t, `{"a":1}`, jsonOf(t, doc, err))
}
