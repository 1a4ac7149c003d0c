package gcpseed_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/cryptotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tfsecrets/gcpseed"
	"tfsecrets/tests/localgcp"
)

var schedules = flag.Uint64("schedules", 3000, "how many schedules each simulation plays")

// schedule is one random history of a secret.
type schedule struct {
	t        *testing.T
	cloud    *localgcp.Cloud
	random   *rand.Rand
	faults   float64       // the chance of each kind, on each request
	kills    bool          // seeders may be killed
	lag      time.Duration // the most that a read lags
	noPeople bool          // only our own runs add versions
	calm     bool          // the faults are over
	actors   sync.WaitGroup
	counts   map[string]int
	mu       sync.Mutex
	reals    []string
	runs     []*run
	journal  []string
}

type run struct {
	token string
	// value is what a pusher pushes, with options. A seeder has none.
	value   string
	options gcpseed.PushOptions
	outcome gcpseed.Outcome
	killed  bool
	unheard int // adds of its own that got no clear answer
	streak  int // requests in a row that have failed
	err     error
	added   []string
}

func (s *schedule) chance(p float64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.random.Float64() < p
}

func (s *schedule) within(d time.Duration) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Duration(s.random.Int64N(int64(d) + 1))
}

func (s *schedule) log(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.journal = append(s.journal, time.Now().Format("04:05.000 ")+fmt.Sprintf(format, args...))
}

func (s *schedule) person() {
	s.mu.Lock()
	value := fmt.Sprintf("real-%d", len(s.reals))
	s.reals = append(s.reals, value)
	s.cloud.Add(id, value)
	s.mu.Unlock()
	s.log("a person adds %s", value)
}

func (r *run) noteUnheard(req *http.Request) {
	if isAdd(req) {
		r.unheard++
	}
}

// do is the whole of a seed or a push. Half of the values come from a sops file, and so have a marker.
func (r *run) do(ctx context.Context, client *gcpseed.Client) (gcpseed.Outcome, error) {
	if r.value == "" {
		return seed(ctx, client)
	}
	value := gcpseed.Value{Data: []byte(r.value)}
	if strings.HasSuffix(r.value, "file") {
		value.Marker = fmt.Sprint("marker", len(r.value))
	}
	done, err := client.PushValues(ctx, map[string]gcpseed.Value{id: value}, r.options)
	return done[id], err
}

func (s *schedule) act(name int, r *run) {
	ctx, kill := context.WithCancel(s.t.Context())
	defer kill()
	dies := func() bool {
		if r.killed = r.killed || s.kills && s.chance(0.08); r.killed {
			kill()
		}
		return r.killed
	}
	client := connect(s.t, s.cloud, r.token, func(req *http.Request, deliver func() *http.Response) (*http.Response, error) {
		s.actors.Add(1) // a killed run does not wait for its request
		defer s.actors.Done()
		send := func() *http.Response {
			// The worst moment for a person is the one before an add.
			if isAdd(req) && s.chance(0.15) && !s.noPeople {
				s.person()
			}
			reply := deliver()
			if isAdd(req) && reply.StatusCode == http.StatusOK {
				versions := s.cloud.Versions(id)
				r.added = append(r.added, versions[len(versions)-1].Payload)
			}
			s.log("run %d: %s %s: %d", name, req.Method, strings.TrimPrefix(req.URL.Path, "/v1/projects/"+localgcp.Project), reply.StatusCode)
			return reply
		}
		time.Sleep(s.within(100 * time.Millisecond))
		r.streak++
		switch roll := s.within(time.Second).Seconds(); {
		case dies():
			return nil, io.EOF
		case roll < s.faults:
			return refusal(http.StatusTooManyRequests, "RESOURCE_EXHAUSTED"), nil
		case roll < 2*s.faults:
			if r.noteUnheard(req); s.chance(0.5) {
				defer send().Body.Close()
			}
			return refusal(http.StatusServiceUnavailable, "UNAVAILABLE"), nil
		case roll < 3*s.faults:
			// No answer: the request is dropped, or applied now, or some seconds from now.
			if r.noteUnheard(req); s.chance(0.7) {
				delay := s.within(8*time.Second) * s.within(1)
				s.actors.Go(func() {
					time.Sleep(delay)
					defer send().Body.Close()
				})
			}
			return nil, io.ErrUnexpectedEOF
		}
		reply := send()
		r.streak = 0
		if time.Sleep(s.within(100 * time.Millisecond)); dies() {
			return nil, errors.Join(io.EOF, reply.Body.Close())
		}
		return reply, nil
	})
	r.outcome, r.err = r.do(ctx, client)
	s.log("run %d (%s %q, sync %t) ends, killed %t: %s %v", name, r.token, r.value, r.options.Sync, r.killed, r.outcome, r.err)
	if r.value != "" || r.err != nil || r.killed || !s.covered() || !slices.Contains(r.added, s.cloud.Served(id)) {
		return
	}
	// The one schedule that docs/secret-manager.md names for a run that succeeds.
	s.require(r.token == localgcp.Editor && r.unheard > 0 && s.lag > 0, "a run succeeded with its placeholder over a real value")
	s.counts["succeeded blind over a real value"]++
}

// covered reports whether a placeholder is served though there is a real value.
func (s *schedule) covered() bool {
	return isPlaceholder(s.cloud.Served(id)) && slices.ContainsFunc(s.cloud.Versions(id), func(v localgcp.Version) bool { return !isPlaceholder(v.Payload) })
}

func (s *schedule) require(ok bool, what string) {
	s.t.Helper()
	if !ok && !s.t.Failed() {
		s.t.Errorf("%s\n%s\nversions: %v\nannotation: %s", what, strings.Join(s.journal, "\n"), s.cloud.Versions(id), s.cloud.Secret(id).GetAnnotations())
	}
}

// play runs seeders, or a mix of seeders and pushers, beside people who add values.
func (s *schedule) play(withPushers bool) {
	s.faults, s.kills = []float64{0, 0.03, 0.12}[s.random.IntN(3)], s.chance(0.4)
	s.lag = []time.Duration{0, 0, 2 * time.Second, time.Hour}[s.random.IntN(4)]
	if withPushers && s.chance(0.1) {
		s.faults, s.kills, s.lag, s.noPeople = 0, false, 0, true
	}
	s.cloud.Quotas = true
	s.cloud.Lag = func(*http.Request) time.Duration {
		if s.calm || rand.New(rand.NewPCG(uint64(time.Now().UnixNano()), 0)).IntN(2) == 0 {
			return 0
		}
		return s.lag
	}
	if s.chance(0.4) {
		s.cloud.Create(id, map[string]string{"owner": "someone"})
		time.Sleep(2 * time.Hour)
	}
	for range 1 + s.random.IntN(4) {
		r := &run{token: []string{localgcp.Owner, localgcp.Editor}[s.random.IntN(2)]}
		if withPushers && (s.runs == nil || s.chance(0.7)) {
			r.value = "pushed-" + strings.Repeat("x", s.random.IntN(3)) + []string{"", "-file"}[s.random.IntN(2)]
			r.options = gcpseed.PushOptions{Sync: s.chance(0.5), Overwrite: s.chance(0.05)}
		}
		s.runs = append(s.runs, r)
	}
	if withPushers && s.chance(0.5) {
		s.calm = true
		_, err := (&run{value: []string{"", "pushed-earlier"}[s.random.IntN(2)]}).do(s.t.Context(), connect(s.t, s.cloud, localgcp.Editor, nil))
		s.require(err == nil, "the first version could not be added")
		s.calm = false
		time.Sleep(s.within(2 * time.Hour))
	}
	for name, r := range s.runs {
		start := s.within(400*time.Millisecond) + s.within(1)*s.within(1)*s.within(30*time.Second)
		s.actors.Go(func() {
			time.Sleep(start)
			s.act(name, r)
			time.Sleep(time.Nanosecond) // lets a killed run's last request join the actors before they are all done
		})
	}
	for range s.within(2) {
		start := s.within(1500 * time.Millisecond)
		if !s.noPeople {
			s.actors.Go(func() { time.Sleep(start); s.person() })
		}
	}
	s.actors.Wait()
	s.calm = true
	for _, value := range s.reals {
		s.require(slices.Contains(s.cloud.Versions(id), localgcp.Version{Payload: value, Enabled: true}), "a real value was lost")
	}
	if withPushers {
		s.judgePushers()
	} else {
		s.judgeSeeders()
	}
}

func (s *schedule) judgeSeeders() {
	versions := s.cloud.Versions(id)
	allSucceeded := !slices.ContainsFunc(s.runs, func(r *run) bool { return r.err != nil || r.killed })
	if s.lag == 0 && allSucceeded {
		s.require(!s.covered(), "every run succeeded, and a placeholder is served over a real value")
	}
	// Retries are bounded, so a long enough outage is a failure by design.
	outage := slices.ContainsFunc(s.runs, func(r *run) bool { return r.streak >= 8 || r.unheard >= 3 })
	if s.lag == 0 && !s.kills && len(s.reals) == 0 && !outage {
		s.require(allSucceeded && len(versions) == 1, "parallel seeders must add one version, and all succeed")
		s.counts["only seeders"]++
	}
	if isPlaceholder(s.cloud.Served(id)) {
		s.require(state(s.t, s.cloud) != gcpseed.Set, "status takes a placeholder for a real value")
	}
	if s.covered() {
		_, err := seed(s.t.Context(), connect(s.t, s.cloud, localgcp.Editor, nil))
		s.require(err != nil, "the next seed did not report a covered value")
		s.counts["left covered, and reported by the next seed"]++
	}

	// With permission to read, the next seed mends everything.
	_, err := seed(s.t.Context(), connect(s.t, s.cloud, localgcp.Owner, nil))
	switch served := s.cloud.Served(id); {
	case served == "":
		// A blind seeder disabled its placeholder, and died before it recorded
		// that, or had taken another's placeholder for a real value.
		s.require(err != nil && (s.kills || s.lag > 0), "nothing is served, and seed does not say so")
		s.counts["left disabled, and reported by the next seed"]++
	case len(s.reals) > 0:
		s.require(err == nil && served == s.reals[len(s.reals)-1], fmt.Sprint("the newest real value is not served after a repair: ", err))
		s.require(state(s.t, s.cloud) == gcpseed.Set, "a repaired secret is not set")
		s.counts["with a real value"]++
	default:
		s.require(err == nil && state(s.t, s.cloud) == gcpseed.Placeholder, fmt.Sprint("a placeholder is not recorded after a repair: ", err))
	}
	if slices.ContainsFunc(versions, func(v localgcp.Version) bool { return v.Checksummed && !isPlaceholder(v.Payload) }) {
		s.counts["put back on top"]++
	}
	if slices.ContainsFunc(s.runs, func(r *run) bool { return r.killed }) {
		s.counts["with a kill"]++
	}
}

func simulate(t *testing.T, withPushers bool, kinds ...string) {
	t.Helper()
	counts := map[string]int{}
	for number := range *schedules {
		cryptotest.SetGlobalRandom(t, number)
		synctest.Test(t, func(t *testing.T) {
			(&schedule{t: t, cloud: localgcp.New(), random: rand.New(rand.NewPCG(number, 1)), counts: counts}).play(withPushers)
		})
		require.False(t, t.Failed(), "schedule %d", number)
	}
	t.Log(counts)
	for _, kind := range kinds {
		assert.Greater(t, counts[kind], 20, "too few schedules of this kind: %s", kind)
	}
}

func TestSimulation(t *testing.T) {
	simulate(t, false, "only seeders", "with a real value", "with a kill", "put back on top", "left covered, and reported by the next seed")
}
