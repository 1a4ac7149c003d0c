package cli

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"tfsecrets/gcpseed"
	"tfsecrets/internal/fault"
	"tfsecrets/internal/query"
)

type statusCall struct {
	project
	require string
}

func statusCommand() *command {
	c := &statusCall{}
	return &command{
		name:    "status",
		summary: "Report which secrets are still placeholders",
		about: `It reads no secret's value and changes nothing, so it is safe in CI and in a data
source. If you name no secret, it reports on all secrets of the project.`,
		example: `  tfsecrets status --project my-project --secret api-key --require set
  {"api-key":"placeholder","api-key.version":"1"}`,
		options: append(c.options(),
			impersonateOption(&c.impersonate),
			requireOption(&c.require, "exit with status 3 unless every secret can be read (usable) or has a real value (set)", "usable", "set"),
		),
		timeout: 5 * time.Minute,
		run:     c.run,
	}
}

func (c *statusCall) run(ctx context.Context, con *console) ([]byte, error) {
	ids, err := c.ids()
	if err != nil {
		return nil, err
	}
	if c.secrets != nil && len(ids) == 0 {
		return query.Result{}.JSON(), nil // an empty list is not the whole project
	}
	client, err := c.connect(ctx, con, c.id)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	statuses, err := client.Status(ctx, ids)
	if err != nil {
		return nil, err
	}
	result, states := query.Result{}, map[string]gcpseed.State{}
	var short []string
	for _, id := range slices.Sorted(maps.Keys(statuses)) {
		status := statuses[id]
		states[id], result[id], result[id+".version"] = status.State, string(status.State), ""
		if status.Version > 0 {
			result[id+".version"] = strconv.FormatInt(status.Version, 10)
		}
		if c.require == "usable" && !status.State.Usable() || c.require == "set" && status.State != gcpseed.Set {
			short = append(short, id+" ("+string(status.State)+")")
		}
	}
	if con.terminal {
		table(con, states)
	}
	if len(short) > 0 {
		err = fault.New("these secrets are not %s: %s", c.require, strings.Join(short, ", ")).
			Hint("add their values in the console or with `tfsecrets push`; for one that is disabled, destroyed or unknown, push needs overwrite").
			Kind(errGate)
	}
	if c.require != "" && len(statuses) == 0 {
		err = fault.New("the project has no secrets, so require has nothing to check").Hint("check project, or name the secrets").Kind(errGate)
	}
	return result.JSON(), err
}
