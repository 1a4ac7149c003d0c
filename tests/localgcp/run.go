package localgcp

import (
	"cmp"
	"encoding/json"
	"net/http"
	"path"

	"github.com/tidwall/gjson"
)

// ServiceSecrets returns the secret versions that a Cloud Run service was
// deployed with, by secret id, or nil if there is no such service.
func (c *Cloud) ServiceSecrets(name string) map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.services[name] == nil {
		return nil
	}
	body, _ := json.Marshal(c.services[name])
	return secretsOf(body)
}

func secretsOf(service []byte) map[string]string {
	refs := map[string]string{}
	for _, ref := range gjson.GetBytes(service, "template.containers.#.env.#.valueSource.secretKeyRef|@flatten").Array() {
		refs[path.Base(ref.Get("secret").Str)] = ref.Get("version").Str
	}
	return refs
}

func (c *Cloud) routeRun() {
	const base = " /v2/projects/{project}/locations/{location}/services"
	c.handle("POST"+base, c.deploy)
	c.handle("PATCH"+base+"/{service}", c.deploy)
	c.handle("GET"+base+"/{service}", func(r request) (any, *Error) {
		if service := c.services[r.PathValue("service")]; service != nil {
			return service, nil
		}
		return nil, notFound("Service")
	})
	c.handle("DELETE"+base+"/{service}", func(r request) (any, *Error) {
		delete(c.services, r.PathValue("service"))
		return finished(struct{}{}), nil
	})
}

// deploy refuses a service with a secret that has no usable version, or that its account may not read.
func (c *Cloud) deploy(r request) (any, *Error) {
	var service map[string]any
	if err := json.Unmarshal(r.body, &service); err != nil {
		return nil, invalid(err.Error())
	}
	if _, on := c.enabled["run.googleapis.com"]; !on {
		return nil, &Error{http.StatusForbidden, "PERMISSION_DENIED", "Cloud Run Admin API is disabled.", "SERVICE_DISABLED"}
	}
	account := cmp.Or(gjson.GetBytes(r.body, "template.serviceAccount").Str, Number+"-compute@developer.gserviceaccount.com")
	for id, version := range secretsOf(r.body) {
		if c.secrets[id] == nil {
			return nil, invalid("Secret " + id + " was not found.")
		}
		if _, failure := c.secrets[id].now().index(version, true); failure != nil {
			return nil, invalid(failure.Message)
		}
		if !c.secrets[id].grants("roles/secretmanager.secretAccessor", "serviceAccount:"+account) {
			return nil, invalid("Permission denied on secret " + id + " for " + account + ", which needs roles/secretmanager.secretAccessor.")
		}
	}
	name := cmp.Or(r.PathValue("service"), r.URL.Query().Get("serviceId"))
	service["name"] = "projects/" + Project + "/locations/" + r.PathValue("location") + "/services/" + name
	c.services[name] = service
	return finished(service), nil
}
