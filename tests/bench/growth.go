package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/getsops/sops/v3"

	"tfsecrets/tests/sopsfile"
)

func (b *bench) growth() {
	fmt.Println("\n| format | command | 10,000 keys | 100,000 keys | time | memory |\n|---|---|--:|--:|--:|--:|")
	for _, shape := range []string{"yaml flat", "yaml nested", "json flat", "json nested", "ini flat", "ini nested", "dotenv flat"} {
		format, layout, _ := strings.Cut(shape, " ")
		sizes := []int{10_000, 100_000}
		for _, size := range sizes {
			b.write(fmt.Sprint(size), b.largeFile(format, layout, size))
		}
		for _, command := range []string{"decrypt", "helm"} {
			side := func(size int) func() sample {
				return func() sample {
					return b.time(b.sh, "tfsecrets", command, "--file", fmt.Sprint(size)).having(size, "value-")
				}
			}
			m := alternate(7, false, side(sizes[0]), side(sizes[1]))
			fmt.Printf("| %s | `%s` | %.0f ms, %.0f MB | %.0f ms, %.0f MB | %.1fx | %.1fx |\n",
				shape, command, m[0].ms(), m[0].mb(), m[1].ms(), m[1].mb(), m[1].ms()/m[0].ms(), m[1].mb()/m[0].mb())
		}
	}
}

// largeFile writes JSON and INI itself, since sops takes minutes over them at this size.
func (b *bench) largeFile(format, layout string, size int) []byte {
	var items sops.TreeBranch
	for i := range size {
		items = append(items, sops.TreeItem{Key: fmt.Sprint("key", i), Value: "value-" + rand.Text()})
	}
	switch {
	case layout == "nested" && format == "ini":
		items = grouped(items, 10)
	case layout == "nested":
		items = grouped(grouped(grouped(items, 10), 10), 10)
	case format == "ini":
		items = grouped(items, size)
	}
	tree, store := b.key.Seal(sops.TreeBranches{items}, sops.Metadata{}), sopsfile.Store(format)
	if format == "yaml" || format == "dotenv" {
		return must(store.EmitEncryptedFile(tree))
	}
	tree.Branches = sops.TreeBranches{{}}
	metadata := must(store.EmitEncryptedFile(tree))
	var out bytes.Buffer
	if format == "json" {
		writeJSON(&out, items)
		return append(append(out.Bytes()[:out.Len()-1], ','), metadata[1:]...)
	}
	for _, section := range items {
		fmt.Fprintf(&out, "[%s]\n", section.Key)
		for _, item := range section.Value.(sops.TreeBranch) {
			fmt.Fprintf(&out, "%s = %s\n", item.Key, item.Value)
		}
	}
	return fmt.Appendf(out.Bytes(), "[sops]\n%s", bytes.TrimPrefix(metadata, []byte("[sops]\n")))
}

func grouped(items sops.TreeBranch, each int) (groups sops.TreeBranch) {
	for i := 0; i < len(items); i += each {
		groups = append(groups, sops.TreeItem{Key: fmt.Sprint("group", i/each), Value: items[i : i+each]})
	}
	return groups
}

func writeJSON(out *bytes.Buffer, branch sops.TreeBranch) {
	separator := "{"
	for _, item := range branch {
		fmt.Fprintf(out, "%s\n%q: ", separator, item.Key)
		if inner, ok := item.Value.(sops.TreeBranch); ok {
			writeJSON(out, inner)
		} else {
			fmt.Fprintf(out, "%q", item.Value)
		}
		separator = ","
	}
	out.WriteString("}")
}
