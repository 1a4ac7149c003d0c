// Package sopskeys recovers a sops file's data key from its master keys.
//
// sops's own routine has no deadline, tries cloud keys before local ones, may
// prompt, and quotes key material in its errors.
package sopskeys

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/getsops/sops/v3"
	sopsage "github.com/getsops/sops/v3/age"
	"github.com/getsops/sops/v3/azkv"
	"github.com/getsops/sops/v3/gcpkms"
	"github.com/getsops/sops/v3/hckms"
	"github.com/getsops/sops/v3/hcvault"
	"github.com/getsops/sops/v3/keys"
	"github.com/getsops/sops/v3/kms"
	"github.com/getsops/sops/v3/pgp"
	"github.com/getsops/sops/v3/shamir"

	"tfsecrets/internal/fault"
)

const (
	// patience is how long a key has to itself before the next is tried beside it.
	patience = 2 * time.Second
	// stopWait bounds the wait for cancelled attempts. Helper programs are killed
	// at once, but an age plugin cannot be cancelled.
	stopWait = time.Second
)

// ErrNoKey matches the error for a file that none of its keys could open.
var ErrNoKey = errors.New("no key could decrypt the file")

// Ring loads each identity and client once, when a key first needs it.
type Ring struct {
	AgeKeyFile                string
	AWSProfile                string
	AWSRole                   string
	ImpersonateServiceAccount string

	loaded sync.Map
}

// slot holds what one load gave. Its lock is a channel so that a wait can be cancelled.
type slot[T any] struct {
	lock  chan struct{}
	done  bool
	value T
	err   error
}

// once runs load once for each id, however many files ask. A load that failed
// because its caller gave up says nothing about the identity, so it is not kept.
func once[T any](ctx context.Context, r *Ring, id string, load func() (T, error)) (value T, err error) {
	stored, _ := r.loaded.LoadOrStore(id, &slot[T]{lock: make(chan struct{}, 1)})
	s := stored.(*slot[T])
	select {
	case s.lock <- struct{}{}:
		defer func() { <-s.lock }()
	case <-ctx.Done():
		return value, errNoAnswer
	}
	if !s.done {
		s.value, s.err = load()
		s.done = s.err == nil || ctx.Err() == nil
	}
	return s.value, s.err
}

type attempt struct {
	key   keys.MasterKey
	group int
	err   error
}

type outcome struct {
	*attempt
	part []byte
	err  error
}

// DataKey tries the file's keys, local ones first, until enough groups are open.
func (r *Ring) DataKey(ctx context.Context, meta sops.Metadata) ([]byte, error) {
	needed := 1
	if groups := len(meta.KeyGroups); groups > 1 {
		needed = meta.ShamirThreshold
		if needed < 2 || needed > groups {
			needed = groups
		}
	}
	attempts := ordered(meta.KeyGroups)
	parts := r.race(ctx, attempts, needed)
	if len(parts) < needed && errors.Is(ctx.Err(), context.Canceled) {
		return nil, fault.Of(ctx.Err())
	}
	if len(parts) < needed {
		return nil, report(attempts, parts, needed, len(meta.KeyGroups)).Kind(ErrNoKey).Kind(ctx.Err())
	}
	var shares [][]byte
	for _, part := range parts {
		shares = append(shares, part)
	}
	if needed == 1 {
		return shares[0], nil
	}
	key, err := shamir.Combine(shares)
	if err != nil {
		return nil, fault.New("the key groups' shares do not fit together").Hint("restore the file's sops metadata from version control")
	}
	return key, nil
}

func ordered(groups []sops.KeyGroup) []*attempt {
	var attempts []*attempt
	for i, group := range groups {
		for _, key := range group {
			attempts = append(attempts, &attempt{key: key, group: i})
		}
	}
	rank := func(a *attempt) int {
		return slices.Index([]string{pgp.KeyTypeIdentifier, sopsage.KeyTypeIdentifier}, a.key.TypeToIdentifier())
	}
	slices.SortStableFunc(attempts, func(a, b *attempt) int { return rank(b) - rank(a) })
	return attempts
}

// race starts each attempt when the one before has ended or is overdue, so
// that a key that hangs cannot use up the time of one that works.
func (r *Ring) race(ctx context.Context, queue []*attempt, needed int) map[int][]byte {
	wait := patience
	if deadline, ok := ctx.Deadline(); ok {
		wait = min(wait, time.Until(deadline)/time.Duration(len(queue)+1))
	}
	parts := map[int][]byte{}
	outcomes := make(chan outcome, len(queue))
	running := 0
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		cancel()
		await(outcomes, running)
	}()
	for len(parts) < needed {
		queue = slices.DeleteFunc(slices.Clone(queue), func(a *attempt) bool { return parts[a.group] != nil })
		var overdue <-chan time.Time
		if len(queue) > 0 {
			next := queue[0]
			queue, overdue = queue[1:], time.After(wait)
			running++
			go func() {
				part, err := r.unwrap(ctx, next.key)
				outcomes <- outcome{next, part, err}
			}()
		}
		if running == 0 {
			break
		}
		select {
		case o := <-outcomes:
			running--
			o.attempt.err = o.err
			if o.err == nil {
				parts[o.group] = o.part
			}
		case <-overdue:
		case <-ctx.Done():
			return parts
		}
	}
	return parts
}

// await lets the attempts that lost end, so that no helper program outlives the call.
func await(outcomes <-chan outcome, running int) {
	for giveUp := time.After(stopWait); running > 0; running-- {
		select {
		case <-outcomes:
		case <-giveUp:
			return
		}
	}
}

func (r *Ring) unwrap(ctx context.Context, key keys.MasterKey) (part []byte, err error) {
	defer fault.Recover(&err)
	switch key := key.(type) {
	case *sopsage.MasterKey:
		return r.age(ctx, key)
	case *pgp.MasterKey:
		return unwrapPGP(ctx, key)
	case *kms.MasterKey:
		return r.aws(ctx, key)
	case *gcpkms.MasterKey:
		return r.gcp(ctx, key)
	case *hcvault.MasterKey:
		return r.vault(ctx, key)
	case *azkv.MasterKey:
		part, err := key.DecryptContext(ctx)
		return part, plainly(err, "Azure's default credential chain", "run `az login` or set the AZURE_* variables, and check the key's decrypt permission")
	case *hckms.MasterKey:
		part, err := key.DecryptContext(ctx)
		return part, plainly(err, "Huawei Cloud's credential chain", "set the HUAWEICLOUD_SDK_* variables, and check the key's decrypt permission")
	}
	return nil, fault.New("this kind of key is not supported").Hint("add another kind of key to the file")
}

// plainly describes a failure of which only the network's part is safe to tell.
func plainly(err error, tried, next string) error {
	if err == nil {
		return nil
	}
	if why := fault.Network(err); why != "" {
		return fault.New("tried %s: %s", tried, why).Hint(reachHint)
	}
	return fault.New("tried %s: the key service or the login refused", tried).Hint("%s", next)
}

const reachHint = "check the network, any proxy and the service's address, or raise timeout"

var (
	errDamaged  = fault.New("its entry in the sops metadata is damaged").Hint("restore the file from version control")
	errNoAnswer = fault.New("no answer before the timeout").Hint(reachHint)
)

func report(attempts []*attempt, parts map[int][]byte, needed, groups int) *fault.Error {
	var text strings.Builder
	text.WriteString("no key could decrypt it")
	if groups > 1 {
		fmt.Fprintf(&text, " (%d of its %d key groups must open, and %d did)", needed, groups, len(parts))
	}
	text.WriteString(":")
	for _, a := range attempts {
		if parts[a.group] != nil {
			continue
		}
		why := errNoAnswer
		if a.err != nil {
			why = fault.Of(a.err)
		}
		text.WriteString("\n  ")
		if groups > 1 {
			fmt.Fprintf(&text, "group %d, ", a.group+1)
		}
		fmt.Fprintf(&text, "%s: %s; %s", label(a.key), why.Cause, why.Next)
	}
	return fault.New("%s", text.String()).
		Hint("make one of these keys available, or have someone who holds one add yours with `sops updatekeys`")
}

func label(key keys.MasterKey) string {
	name := key.ToString()
	if k, ok := key.(*kms.MasterKey); ok {
		name = k.Arn // the rest is the encryption context
	}
	// Post-quantum and RSA recipients run to a thousand characters and more.
	if key.TypeToIdentifier() == sopsage.KeyTypeIdentifier && len(name) > 100 {
		name = name[:40] + "..."
	}
	if !strings.HasPrefix(name, "age1") && key.TypeToIdentifier() != pgp.KeyTypeIdentifier {
		name = fault.Address(name)
	}
	return key.TypeToIdentifier() + " " + name
}
