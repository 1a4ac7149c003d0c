package tfimport

import (
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// This file reads what a plan says of the HCL itself.

// configOf returns the block that an instance comes from, or an empty one.
func (p *plan) configOf(c change) *tfjson.ConfigResource {
	module := p.root
	for rest := c.ModuleAddress; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(strings.TrimPrefix(rest, "module."), ".module.")
		name, _, _ = strings.Cut(name, "[")
		call := module.ModuleCalls[name]
		if call == nil {
			return &tfjson.ConfigResource{}
		}
		module = call.Module
	}
	for _, r := range module.Resources {
		if r.Address == c.Type+"."+c.Name {
			return r
		}
	}
	return &tfjson.ConfigResource{}
}

// expression returns an argument's expression, or an empty one.
func expression(arguments map[string]*tfjson.Expression, name string) tfjson.ExpressionData {
	if e := arguments[name]; e != nil {
		return *e.ExpressionData
	}
	return tfjson.ExpressionData{}
}

// valueOf returns the text of a constant or of a root variable. Null is "".
func (p *plan) valueOf(e *tfjson.Expression) (text string, known bool) {
	value := e.ConstantValue
	if len(e.References) == 1 && strings.HasPrefix(e.References[0], "var.") {
		variable := p.variables[strings.TrimPrefix(e.References[0], "var.")]
		if variable != nil && variable.Value == nil {
			return "", true
		} else if variable != nil {
			value = variable.Value
		}
	}
	text, known = value.(string)
	return text, known
}

// targetsIn returns -target addresses that cover the resources that matter here.
// A target inside a repeated module would need its keys, so such a module is
// targeted whole. A plan does not always show that a module is repeated, so the
// same goes for one of which an earlier plan of these targets, tried, has nothing.
func targetsIn(module *tfjson.ConfigModule, prefix string, tried *plan) []string {
	var found []string
	for _, r := range module.Resources {
		if r.Mode == tfjson.ManagedResourceMode && slices.Contains([]string{secretType, regionalType, versionType, serviceType}, r.Type) {
			found = append(found, prefix+r.Address)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(module.ModuleCalls)) {
		call, address := module.ModuleCalls[name], prefix+"module."+name
		inner := targetsIn(call.Module, address+".", tried)
		missed := tried != nil && !tried.has(address)
		if len(inner) > 0 && (call.CountExpression != nil || call.ForEachExpression != nil || missed) {
			inner = []string{address}
		}
		found = append(found, inner...)
	}
	return found
}
