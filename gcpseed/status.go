package gcpseed

import (
	"context"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"
)

// State is what a secret's latest version holds.
type State string

// The states, as the status command prints them.
const (
	Missing     State = "missing"
	Empty       State = "empty"
	Placeholder State = "placeholder"
	Set         State = "set"
	Disabled    State = "disabled"
	Destroyed   State = "destroyed"
	Unknown     State = "unknown"
)

// Usable reports whether a service could read the latest version.
func (s State) Usable() bool { return s == Placeholder || s == Set || s == Unknown }

// Status describes one secret.
type Status struct {
	State State
	// Version is the number of the newest enabled version, or zero.
	Version int64
}

// Status reads metadata only. Without ids it covers the whole project.
func (c *Client) Status(ctx context.Context, ids []string) (map[string]Status, error) {
	if len(ids) == 0 {
		var err error
		if ids, err = c.listIDs(ctx); err != nil {
			return nil, err
		}
	}
	return each(c, ids, func(s secretAPI) (status Status, err error) {
		v := view{api: s}
		exists, err := s.versions(ctx, func(found version) bool {
			v.noteVersion(found)
			if found.state == pb.SecretVersion_ENABLED {
				status.Version = found.number
			}
			return status.Version == 0
		})
		if err != nil || !exists {
			return Status{State: Missing}, err
		}
		meta, err := s.get(ctx)
		if meta != nil {
			v.noteSecret(meta)
		}
		if status.State = v.state(); status.State.Usable() {
			status.Version = v.latest.number
		}
		return status, err
	})
}

func (v *view) state() State {
	switch {
	case v.latest.number == 0 && v.meta == nil:
		return Missing
	case v.latest.number == 0:
		return Empty
	case v.latest.state == pb.SecretVersion_DISABLED:
		return Disabled
	case v.latest.state == pb.SecretVersion_DESTROYED:
		return Destroyed
	case v.record.isPlaceholder(v.latest):
		return Placeholder
	case v.meta == nil, v.record.unreadable, v.record.seedInDoubt(v.latest), v.record.pushInDoubt(v.latest):
		return Unknown
	}
	return Set
}

// Describe returns the settings of those secrets that exist.
func (c *Client) Describe(ctx context.Context, ids []string) (map[string]*pb.Secret, error) {
	return each(c, ids, func(s secretAPI) (*pb.Secret, error) { return s.get(ctx) })
}
