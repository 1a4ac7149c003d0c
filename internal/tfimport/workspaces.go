package tfimport

import (
	"context"
	"errors"
	"strings"

	"github.com/tidwall/gjson"
)

// holding is a secret in the state of another workspace.
type holding struct{ workspace, name, project, id string }

// otherHoldings reads the backend's other workspaces, the first time that it is called.
func (b *bootstrap) otherHoldings(ctx context.Context) []holding {
	if b.holdings != nil {
		return b.holdings
	}
	b.holdings = []holding{}
	defer b.Step("looking for these secrets in the other workspaces")()
	list, err := b.tf.run(ctx, command{args: []string{"workspace", "list"}, env: []string{"TF_CLI_ARGS="}})
	if err != nil && !errors.Is(err, errNoWorkspaces) && ctx.Err() == nil {
		b.Warn("cannot list the workspaces, so it is not known whether another one holds these secrets")
	}
	for line := range strings.Lines(string(list)) {
		words := strings.Fields(strings.TrimPrefix(line, "*"))
		// A name is one indented word. The list may be followed by a note in sentences.
		if len(words) != 1 || !strings.ContainsAny(line[:1], "* ") || words[0] == b.tf.workspace {
			continue
		}
		state, err := b.tf.run(ctx, command{args: []string{"state", "pull"}, env: []string{"TF_CLI_ARGS=", "TF_WORKSPACE=" + words[0]}})
		if err != nil && ctx.Err() == nil {
			b.Warn("cannot read the state of workspace " + words[0] + ", so it is not known whether it holds these secrets")
		}
		b.holdings = append(b.holdings, holdingsIn(words[0], state)...)
	}
	return b.holdings
}

func holdingsIn(workspace string, state []byte) (held []holding) {
	for _, resource := range gjson.GetBytes(state, "resources").Array() {
		if resource.Get("mode").Str != "managed" || resource.Get("type").Str != secretType {
			continue
		}
		for _, secret := range resource.Get("instances.#.attributes").Array() {
			held = append(held, holding{workspace, secret.Get("name").Str, secret.Get("project").Str, secret.Get("secret_id").Str})
		}
	}
	return held
}
