package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// capped runs tfsecrets on a query, with at most 6 GB of address space.
func (b *bench) capped(status int, command string, query map[string]any) func() sample {
	name := b.write("query-"+rand.Text(), must(json.Marshal(query)))
	return func() sample {
		return b.timeExit(status, b.sh, "sh", "-c", `ulimit -v 6000000; exec tfsecrets "$0" < "$1"`, command, name)
	}
}

// lines returns format filled in with each number below count.
func lines(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

func (b *bench) encrypted(plain string) string {
	return b.write(rand.Text()+".yaml", b.key.Encrypt("yaml", plain))
}

// directions grows inputs in ways other than the number of keys.
func (b *bench) directions() {
	fmt.Println("\n| input | sizes | smaller | larger | time | memory |\n|---|---|--:|--:|--:|--:|")
	users := b.encrypted("users:\n" + lines(5000, "- {name: u%[1]d, pw: value-%[1]d}"))
	for _, d := range []struct {
		what    string
		size    int
		prepare func(size int) func() sample
	}{
		{"listed subcharts", 50, b.subcharts},
		{"picks with a query, from one 1.3 MiB file", 500, func(size int) func() sample {
			picks := map[string]string{}
			for i := range size {
				picks[fmt.Sprint("p", i)] = fmt.Sprintf(`users.#(name=="u%d").pw`, i*5000/size)
			}
			run := b.capped(0, "decrypt", map[string]any{"file": users, "pick": picks})
			return func() sample { return run().having(size, "value-") }
		}},
		{"keys, and as many mistyped picks", 2000, func(size int) func() sample {
			picks := map[string]string{}
			for i := range size {
				picks[fmt.Sprint("p", i)] = fmt.Sprint("kye", i)
			}
			run := b.capped(1, "decrypt", map[string]any{"file": b.encrypted(lines(size, "key%d: x")), "pick": picks})
			return func() sample { return run().having(1, fmt.Sprintf("and %d more errors", size-100)) }
		}},
		{"keys, and as many references", 1000, func(size int) func() sample {
			file := b.encrypted(lines(size, "key%[1]d: value-%[1]d"))
			run := b.capped(0, "helm", map[string]any{"values": []string{lines(size, "to%[1]d: ref+sops://"+file+"#/key%[1]d")}})
			return func() sample { return run().having(size, "value-") }
		}},
	} {
		m := alternate(5, false, d.prepare(d.size), d.prepare(10*d.size))
		fmt.Printf("| %s | %d and %d | %.0f ms, %.0f MB | %.0f ms, %.0f MB | %.1fx | %.1fx |\n",
			d.what, d.size, 10*d.size, m[0].ms(), m[0].mb(), m[1].ms(), m[1].mb(), m[1].ms()/m[0].ms(), m[1].mb()/m[0].mb())
	}
}

func (b *bench) subcharts(count int) func() sample {
	dir, values := fmt.Sprint("chart", count), b.key.Encrypt("yaml", lines(20, "key%[1]d: value-%[1]d"))
	b.write(dir+"/Chart.yaml", []byte("name: top\ndependencies:\n"+lines(count, "- {name: sub%d, version: 1.0.0}")))
	b.write(dir+"/values.yaml", []byte(lines(count, "sub%d: {enabled: true}")))
	var files []string
	for i := range count {
		sub := fmt.Sprint("charts/sub", i)
		b.write(dir+"/"+sub+"/Chart.yaml", fmt.Appendf(nil, "{name: sub%d, version: 1.0.0}", i))
		b.write(dir+"/"+sub+"/values.yaml", values)
		files = append(files, sub+"/values.yaml")
	}
	run := b.capped(0, "helm", map[string]any{"chart": dir, "file": files})
	return func() sample { return run().having(20*count, "value-") }
}

// refusals times the inputs at and over the stated limits.
func (b *bench) refusals() {
	fmt.Println("\n| input | result | time | memory |\n|---|---|--:|--:|")
	large := b.write("large0", b.largeFile("yaml", "nested", 340_000))
	size := must(os.Stat(filepath.Join(b.sh.Dir, large))).Size() >> 20
	copies := map[string]string{large: large}
	for i := 1; i < 32; i++ {
		name := fmt.Sprint("large", i)
		must(0, os.Link(filepath.Join(b.sh.Dir, large), filepath.Join(b.sh.Dir, name)))
		copies[name] = name
	}
	longKey := b.encrypted("? " + strings.Repeat("k", 100_000) + "\n:\n" + lines(10_000, "  key%d: x"))
	plain := b.write("plain.yaml", []byte(lines(46<<20/12, "k%07d: x")))
	for _, c := range []struct {
		what   string
		file   any
		status int
		says   string
	}{
		{"10,000 values under a key of 100,000 characters", longKey, 1, "the result would be too large"},
		{fmt.Sprintf("2 files of %d MiB", size), map[string]string{large: large, "large1": "large1"}, 0, ""},
		{fmt.Sprintf("32 files of %d MiB", size), copies, 1, "too large together"},
		{"a 46 MiB YAML file that is not encrypted", plain, 1, "not encrypted"},
	} {
		run := b.capped(c.status, "decrypt", map[string]any{"file": c.file})
		m, result := alternate(3, false, run)[0], "refused"
		if c.status == 0 {
			run().having(2*340_000, "value-")
			result = "decrypted"
		} else {
			run().having(1, c.says)
		}
		fmt.Printf("| %s | %s | %.0f ms | %.0f MB |\n", c.what, result, m.ms(), m.mb())
	}
}
