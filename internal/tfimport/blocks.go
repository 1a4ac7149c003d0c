package tfimport

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// BlocksFile receives import blocks for the user's own apply.
const BlocksFile = "tfsecrets_imports.tf"

const blocksHeader = `# Written by tfsecrets bootstrap, for one workspace and one set of variables.
# With others, Terraform would import these secrets and then replace them.
# Delete this file after the apply that imports them.
`

// writeBlocks appends, so blocks from an earlier run stay.
func (b *bootstrap) writeBlocks(p *plan, candidates []candidate) error {
	if blocks := importBlocks(candidates); blocks != "" {
		path := filepath.Join(b.Dir, BlocksFile)
		earlier, _ := os.ReadFile(path) // the write reports what matters
		if len(earlier) == 0 {
			blocks = blocksHeader + blocks
		}
		blocks += blocksGuard(1+strings.Count(string(earlier), "\noutput "), conditions(p, b.tf.workspace, candidates))
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
		if err != nil {
			return writeError(path, err)
		}
		_, err = f.WriteString(blocks)
		if err := errors.Join(err, f.Close()); err != nil {
			return writeError(path, err)
		}
		b.Notify("wrote " + path + "; review it, apply with the same workspace and variables, and delete it")
	}
	b.mark(candidates, Written)
	return nil
}

// conditions hold only in a plan in which the addresses mean the same secrets.
// They cannot refer to a resource inside a module, so for one of those they pin
// each variable whose value is a part of its id or project.
func conditions(p *plan, workspace string, candidates []candidate) []string {
	all := []string{"terraform.workspace == " + hclString(workspace)}
	for _, c := range candidates {
		if c.ModuleAddress == "" {
			all = append(all, fmt.Sprintf("%[1]s.project == %[2]q && %[1]s.secret_id == %[3]q", c.Address, c.project, c.id))
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(p.root.Variables)) {
			if p.root.Variables[name].Sensitive || p.variables[name] == nil {
				continue
			}
			value, _ := p.variables[name].Value.(string)
			condition := "tostring(var." + name + ") == " + hclString(value)
			if value != "" && strings.Contains(c.project+"/"+c.id, value) && !slices.Contains(all, condition) {
				all = append(all, condition)
			}
		}
	}
	return all
}

func hclString(text string) string {
	return strconv.Quote(strings.NewReplacer("${", "$${", "%{", "%%{").Replace(text))
}

// blocksGuard fails a plan unless the conditions hold. A null output stores nothing.
func blocksGuard(number int, conditions []string) string {
	return fmt.Sprintf(`
output "tfsecrets_imports_%d" {
  value = null

  precondition {
    condition = alltrue([
      %s,
    ])
    error_message = "%s was written for another workspace or other variables. Delete it, and run tfsecrets bootstrap again."
  }
}
`, number, strings.Join(conditions, ",\n      "), BlocksFile)
}
