package localgcp

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
)

func (c *Cloud) routeAccounts() {
	const base = " /v1/projects/{project}/serviceAccounts"
	c.handle("POST"+base, func(r request) (any, *Error) {
		if _, on := c.enabled["iam.googleapis.com"]; !on {
			return nil, precondition("The IAM API is disabled.")
		}
		email := gjson.GetBytes(r.body, "accountId").Str + "@" + Project + ".iam.gserviceaccount.com"
		c.accounts[email] = map[string]any{"name": "projects/" + Project + "/serviceAccounts/" + email, "email": email, "projectId": Project, "uniqueId": "1"}
		return c.accounts[email], nil
	})
	c.handle("GET"+base+"/{account}", func(r request) (any, *Error) {
		if account := c.accounts[r.PathValue("account")]; account != nil {
			return account, nil
		}
		return nil, notFound("Service account")
	})
	c.handle("DELETE"+base+"/{account}", func(r request) (any, *Error) {
		delete(c.accounts, r.PathValue("account"))
		return struct{}{}, nil
	})
}

func (c *Cloud) secretPolicy(r request, verb string) (any, *Error) {
	s, _, failure := c.find(r, true)
	if failure != nil {
		return nil, failure
	}
	if verb == "setIamPolicy" {
		s.policy = []byte(gjson.GetBytes(r.body, "policy").Raw)
	}
	if s.policy == nil {
		return struct{}{}, nil
	}
	return json.RawMessage(s.policy), nil
}

func (s *secret) grants(role, member string) bool {
	members := gjson.GetBytes(s.policy, `bindings.#(role=="`+role+`").members`).Array()
	return slices.ContainsFunc(members, func(m gjson.Result) bool { return m.Str == member })
}
