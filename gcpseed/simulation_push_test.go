package gcpseed_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tfsecrets/gcpseed"
	"tfsecrets/tests/localgcp"
)

func TestSimulationWithPushers(t *testing.T) {
	simulate(t, true, "undisturbed", "replaced by sync", "person's value served", "reported, then mended")
}

func (s *schedule) judgePushers() {
	s.require(!strings.Contains(s.cloud.Secret(id).GetAnnotations()["tfsecrets"], "pushed-"), "the annotation holds a value")
	for _, v := range s.cloud.Versions(id) {
		s.require(v.Enabled || isPlaceholder(v.Payload), "a real value was disabled")
	}
	if isPlaceholder(s.cloud.Served(id)) {
		s.require(state(s.t, s.cloud) != gcpseed.Set, "status takes a placeholder for a real value")
	}
	overwrites := slices.ContainsFunc(s.runs, func(r *run) bool { return r.options.Overwrite })
	switch {
	case len(s.reals) == 0 && s.lag == 0 && !s.kills && s.faults == 0:
		s.judgeUndisturbed(overwrites)
	case len(s.reals) > 0 && !overwrites:
		s.judgePersonsValue(s.reals[len(s.reals)-1])
	}
}

// judgeUndisturbed wants runs that only race each other to take turns.
func (s *schedule) judgeUndisturbed(overwrites bool) {
	s.counts["undisturbed"]++
	served, plainAdds := s.cloud.Served(id), 0
	for _, r := range s.runs {
		s.require(r.err == nil, "a run failed with nothing in its way")
		s.require((r.outcome == gcpseed.Added) == (r.value != "" && len(r.added) == 1), "a push misreports its add")
		if r.outcome == gcpseed.Added && !r.options.Sync && !r.options.Overwrite {
			plainAdds++
		}
		s.require(!r.options.Sync || r.outcome != gcpseed.Kept, "sync kept a value that a push had added")
	}
	s.require(plainAdds <= 1, "a push without sync covered another's value")
	s.require(strings.HasPrefix(served, "pushed-") && state(s.t, s.cloud) == gcpseed.Set, "no pushed value is served")
	if !overwrites && s.cloud.Versions(id)[0].Payload == "pushed-earlier" && served != "pushed-earlier" {
		s.counts["replaced by sync"]++
	}
}

// judgePersonsValue wants the newest value that a person added to be served, or every later run to say that it is not.
func (s *schedule) judgePersonsValue(want string) {
	later := func(token string, r *run) error {
		_, err := r.do(s.t.Context(), connect(s.t, s.cloud, token, nil))
		s.log("later, %s %q: %v", token, r.value, err)
		return err
	}
	sync := &run{value: "pushed-later", options: gcpseed.PushOptions{Sync: true}}
	if s.cloud.Served(id) == want {
		s.counts["person's value served"]++
		_ = later(localgcp.Owner, sync) // it may report a doubt
		s.require(s.cloud.Served(id) == want, "a later sync replaced a person's value")
		return
	}
	s.require(state(s.t, s.cloud) != gcpseed.Set, "a person's value is covered, and status does not say so")
	s.require(later(localgcp.Editor, &run{}) != nil, "a person's value is covered, and the next seed does not say so")
	if err := later(localgcp.Editor, sync); s.cloud.Served(id) != "" {
		s.require(err != nil, "a person's value is covered, and the next push does not say so")
	}

	// The same runs again, with permission to read.
	var err error
	for _, r := range append(slices.Clone(s.runs), &run{}) {
		err = later(localgcp.Owner, r)
	}
	switch served := s.cloud.Served(id); served {
	case want:
		s.counts["reported, then mended"]++
	case "":
		s.require(err != nil, "nothing is served, and seed does not say so")
		s.counts["only reported: a placeholder is disabled"]++
	default:
		s.require(err != nil && state(s.t, s.cloud) != gcpseed.Set, fmt.Sprint("a repair left the wrong value in silence: ", served))
		s.require(s.lag > 0, "a doubt could not be settled, although no read lagged")
		s.counts["only reported: two interrupted pushes"]++
	}
}
