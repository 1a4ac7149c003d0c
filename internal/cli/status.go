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
		about: `It reads metadata only and changes nothing, so it suits a CI gate and a data source.
Without secret it covers the whole project. If require is not met, the exit status is 3.`,
		example: `  tfsecrets status --project my-project --secret api-key --require set
  {"api-key":"placeholder","api-key.version":"1"}`,
		options: append(c.options(),
			impersonateOption(&c.impersonate),
			requireOption(&c.require, "demand that each latest version can be read, or also is no placeholder", "usable", "set"),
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
		err = fault.New("not %s: %s", c.require, strings.Join(short, ", ")).
			Hint("add values in the console or with `tfsecrets push`, which needs overwrite where the latest is disabled, destroyed or unknown").
			Kind(errGate)
	}
	if c.require != "" && len(statuses) == 0 {
		err = fault.New("the project has no secrets, so there is nothing to require").Hint("check project, or name the secrets").Kind(errGate)
	}
	return result.JSON(), err
}
