package tfimport

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/tidwall/gjson"
)

const (
	secretType   = "google_secret_manager_secret"
	regionalType = "google_secret_manager_regional_secret"
	versionType  = "google_secret_manager_secret_version"
	serviceType  = "google_project_service"
	apiName      = "secretmanager.googleapis.com"
)

// plan is the part of `terraform show -json` that is needed.
type plan struct {
	errored   bool
	changes   []change
	actions   []*tfjson.ActionInvocation
	root      *tfjson.ConfigModule
	providers map[string]*tfjson.ProviderConfig
	variables map[string]*tfjson.PlanVariable
	// secretsInState covers the whole state, even in a targeted plan.
	secretsInState []*tfjson.StateResource
}

func parsePlan(text []byte) (*plan, error) {
	var whole tfjson.Plan
	if err := json.Unmarshal(text, &whole); err != nil {
		return nil, err
	}
	p := &plan{errored: gjson.GetBytes(text, "errored").Bool(), actions: whole.ActionInvocations, root: &tfjson.ConfigModule{}}
	if whole.Config != nil && whole.Config.RootModule != nil {
		p.root, p.providers, p.variables = whole.Config.RootModule, whole.Config.ProviderConfigs, whole.Variables
	}
	if whole.PriorState != nil && whole.PriorState.Values != nil {
		p.secretsInState = secretsIn(whole.PriorState.Values.RootModule)
	}
	for _, c := range whole.ResourceChanges {
		p.changes = append(p.changes, change{c, object(c.Change.Before), object(c.Change.After), object(c.Change.AfterUnknown)})
	}
	return p, nil
}

func (p *plan) has(address string) bool {
	return slices.ContainsFunc(p.changes, func(c change) bool { return c.within(address) })
}

func (p *plan) secretIDs() (ids []string) {
	for _, c := range p.changes {
		if id := c.after.text("secret_id"); c.is(secretType) && id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

func secretsIn(module *tfjson.StateModule) (found []*tfjson.StateResource) {
	for _, r := range module.Resources {
		if r.Mode == tfjson.ManagedResourceMode && r.Type == secretType {
			found = append(found, r)
		}
	}
	for _, child := range module.ChildModules {
		found = append(found, secretsIn(child)...)
	}
	return found
}

// change is what a plan does to one resource instance.
type change struct {
	*tfjson.ResourceChange
	before, after, afterUnknown attributes
}

func (c change) is(resourceType string) bool {
	return c.Mode == tfjson.ManagedResourceMode && c.Type == resourceType
}

func (c change) does(action string) bool { return c.actions() == action }
func (c change) deletes() bool           { return slices.Contains(c.Change.Actions, tfjson.ActionDelete) }
func (c change) imports() bool           { return c.Change.Importing != nil }

// within reports whether address is this instance, its resource or a module around it.
func (c change) within(address string) bool {
	rest, ok := strings.CutPrefix(c.Address, address)
	return ok && (rest == "" || rest[0] == '[' || rest[0] == '.')
}

// actions reads like "delete and create".
func (c change) actions() string {
	words := make([]string, len(c.Change.Actions))
	for i, action := range c.Change.Actions {
		words[i] = string(action)
	}
	return strings.Join(words, " and ")
}

// unknown reports whether any part of an attribute is known only after apply.
func (c change) unknown(attribute string) bool { return holdsTrue(c.afterUnknown[attribute]) }

// changed names the attributes that an update would set.
func (c change) changed() []string {
	var names []string
	for name, after := range c.after {
		if before := c.before[name]; !reflect.DeepEqual(before, after) && (!blank(before) || !blank(after)) {
			names = append(names, name)
		}
	}
	for name := range c.afterUnknown {
		if c.unknown(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// forcing names the attributes that force a replacement.
func (c change) forcing() (names []string) {
	for _, path := range c.Change.ReplacePaths {
		if steps, _ := path.([]any); len(steps) > 0 {
			name, _ := steps[0].(string)
			names = append(names, name)
		}
	}
	return slices.Compact(names)
}

func (c change) enablesAPI() bool {
	return c.is(serviceType) && c.after.text("service") == apiName && !c.deletes() && !c.imports()
}

// resource is the address without the resource's own index.
func (c change) resource() string {
	return strings.TrimPrefix(c.ModuleAddress+"."+c.Type+"."+c.Name, ".")
}

// attributes are the values of a resource or of a block in it. Their types
// depend on the provider, and what is absent reads as empty.
type attributes map[string]any

func object(v any) attributes {
	m, _ := v.(map[string]any)
	return m
}

func (a attributes) text(name string) string {
	s, _ := a[name].(string)
	return s
}

func (a attributes) blocks(name string) (blocks []attributes) {
	list, _ := a[name].([]any)
	for _, item := range list {
		blocks = append(blocks, object(item))
	}
	return blocks
}

func (a attributes) block(name string) attributes {
	if blocks := a.blocks(name); len(blocks) > 0 {
		return blocks[0]
	}
	return nil
}

// given returns the attributes that are not blank.
func (a attributes) given() map[string]any {
	out := maps.Clone(a)
	maps.DeleteFunc(out, func(_ string, v any) bool { return blank(v) })
	return out
}

func blank(v any) bool {
	switch v := v.(type) {
	case []any:
		return len(v) == 0
	case map[string]any:
		return len(v) == 0
	}
	return v == nil || v == ""
}

func holdsTrue(v any) bool {
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, holdsTrue)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), holdsTrue)
	}
	return v == true
}
