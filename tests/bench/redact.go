package main

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
)

// redact times 1,000 secrets against a log of plans, errors, JSON and base64, with one secret in each block of lines.
func (b *bench) redact() {
	var plain strings.Builder
	var block bytes.Buffer
	for i := range 1000 {
		secret := rand.Text()
		if i%4 == 0 {
			secret = secret[:12] + `,"<\ ` + secret[12:] // it has many more forms
		}
		fmt.Fprintf(&plain, "key%d: %q\n", i, secret)
		for range 10 {
			fmt.Fprintf(&block, "  \x1b[33m~\x1b[0m\x1b[0m id = %q -> (known after apply)\n", rand.Text())
			fmt.Fprintf(&block, "2030-01-02T03:04:05.678Z [TRACE] provider: response=%q\n", `{"name":"app","data":"`+
				base64.StdEncoding.EncodeToString([]byte(rand.Text()+rand.Text()))+`"}`)
			block.WriteString("\x1b[31m│\x1b[0m The chart's template could not be rendered, because one of its values is missing.\n")
		}
		block.WriteString("token = " + strconv.Quote(secret) + "\n")
	}
	file := b.encrypted(plain.String())
	fmt.Println("\n| command | log | time | speed | memory |\n|---|--:|--:|--:|--:|")
	for _, repeats := range []int{0, 10, 100} {
		log := b.write("log", append([]byte("start\n"), bytes.Repeat(block.Bytes(), repeats)...))
		row := func(command string, run func() sample) {
			m, size := alternate(3, false, run)[0], float64(repeats*block.Len())/1e6
			fmt.Printf("| `%s` | %.0f MB | %.0f ms | %.0f MB/s | %.0f MB |\n", command, size, m.ms(), size/m.wall.Seconds(), m.mb())
		}
		row("redact", func() sample {
			s := b.time(b.sh, "sh", "-c", `exec tfsecrets redact --file "$0" -- cat "$1" > redacted`, file, log)
			s.outcome = b.sh.Run("grep", "-F", "[redacted key", "redacted").Out
			return s.having(1000*repeats, "token = \"[redacted key")
		})
		if repeats == 100 {
			row("audit", func() sample {
				return b.timeExit(3, b.sh, "tfsecrets", "audit", "--file", file, "--input", log).having(1, "and 980 more")
			})
		}
	}
}
