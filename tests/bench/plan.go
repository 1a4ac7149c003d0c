package main

import (
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
)

// plan times terraform plan beside a program that does nothing, which is the least that a data source can cost.
func (b *bench) plan() {
	nothing := filepath.Join(b.Dir, "nothing")
	must(exec.Command("go", "build", "-o", nothing, "tfsecrets/tests/bench/nothing").Output())
	for i := range 50 {
		b.write(fmt.Sprint("plan/", i, ".yaml"), b.key.Encrypt("yaml", plainKeys("", 20)))
	}
	sh := b.sh.With()
	sh.Dir = filepath.Join(sh.Dir, "plan")
	fmt.Println("\n| `terraform plan` with | tfsecrets | a program that does nothing | ratio |\n|---|--:|--:|--:|")
	for _, c := range []struct {
		what  string
		count int
		file  string
		keys  int
	}{
		{"one file", 1, `"0.yaml"`, 20},
		{"50 files in one call", 1, `jsonencode({ for i in range(50) : i => "${i}.yaml" })`, 1000},
		{"50 data sources", 50, `"${count.index}.yaml"`, 1000},
	} {
		b.write("plan/main.tf", fmt.Appendf(nil, `
variable "program" {}
data "external" "secrets" {
  count   = %d
  program = [var.program, "decrypt"]
  query   = { file = %s }
}
output "keys" { value = sum([for each in data.external.secrets : length(each.result)]) }
`, c.count, c.file))
		if r := sh.Run("terraform", "init"); r.Status != 0 {
			log.Panic(r.Console())
		}
		side := func(program string, keys int) func() sample {
			return func() sample {
				return b.time(sh, "terraform", "plan", "-no-color", "-var=program="+program).having(1, fmt.Sprintf("keys = %d\n", keys))
			}
		}
		m := alternate(21, false, side(b.Program(), c.keys), side(nothing, 0))
		fmt.Printf("| %s | %.0f ms | %.0f ms | %.2fx |\n", c.what, m[0].ms(), m[1].ms(), m[0].ms()/m[1].ms())
	}
}
