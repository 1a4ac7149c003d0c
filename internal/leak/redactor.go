package leak

import (
	"bytes"
	"io"
	"strings"
	"sync"
	"time"
)

const (
	// maxHeld bounds memory when the start of a secret is followed by endless white space.
	maxHeld = 64 << 10

	// A prompt can end in the first characters of some secret, and then nothing more comes
	// until it is answered. So a start of up to maxShown characters is shown after a pause.
	// The pause is short where a space or a line break follows, as it does in a prompt.
	maxShown       = 7
	pauseAfterWord = 50 * time.Millisecond
	pauseInWord    = 2 * time.Second
)

// Redactor copies what is written to it, with each secret replaced by its name.
// It holds back the end of a write while that may be the start of a secret.
type Redactor struct {
	matcher *Matcher
	out     io.Writer

	mu      sync.Mutex
	held    []byte
	written int    // how much of held has been written or replaced already
	covered int    // where in held the last secret ended
	last    string // that secret's name
	timer   *time.Timer
	writes  int // lets a timer see that it is out of date
	err     error

	work    skeleton
	pending []byte
}

// NewRedactor returns a Redactor that writes to out. Close it to write what is held back.
func (m *Matcher) NewRedactor(out io.Writer) *Redactor { return &Redactor{matcher: m, out: out} }

func (r *Redactor) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopTimer()
	r.held = append(r.held, data...)
	found := r.matcher.scan(r.held, &r.work)
	keep := max(found.undecided, len(r.held)-maxHeld)
	r.write(found.matches, keep)
	r.held, r.written, r.covered = append(r.held[:0], r.held[keep:]...), r.written-keep, r.covered-keep

	if r.written < len(r.held) && found.startLength <= min(maxShown, r.matcher.minLength-1) {
		pause := pauseInWord
		if found.startLength > 0 && bytes.ContainsAny(r.held[max(0, int(r.work.offsets[len(r.work.offsets)-1])+1-keep):], " \r\n") {
			pause = pauseAfterWord
		}
		writes := r.writes
		r.timer = time.AfterFunc(pause, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			if r.writes == writes {
				r.flush() // it stays in held, so that the rest of the secret is still found
			}
		})
	}
	return len(data), r.err
}

// Close writes what is held back. It does not close the underlying writer.
func (r *Redactor) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopTimer()
	r.flush()
	return r.err
}

func (r *Redactor) stopTimer() {
	if r.writes++; r.timer != nil {
		r.timer.Stop()
	}
}

func (r *Redactor) flush() { r.write(r.matcher.scan(r.held, &r.work).matches, len(r.held)) }

// write passes on held up to limit, and the whole of any secret that starts before limit.
func (r *Redactor) write(matches []match, limit int) {
	out := r.pending[:0]
	for _, m := range matches {
		if m.start >= limit || m.end <= r.written {
			continue
		}
		out = append(out, r.held[r.written:max(r.written, m.start)]...)
		if continues := m.start < r.covered && m.names[0] == r.last; !continues {
			out = append(out, "[redacted "+m.names[0]+"]"...)
		}
		r.written, r.covered, r.last = m.end, m.end, m.names[0]
	}
	out = append(out, r.held[r.written:max(r.written, limit)]...)
	r.written, r.pending = max(r.written, limit), out
	if r.err == nil && len(out) > 0 {
		_, r.err = r.out.Write(out)
	}
}

// Redact returns text with each secret replaced by its name.
func (m *Matcher) Redact(text string) string {
	var out strings.Builder
	r := &Redactor{matcher: m, out: &out, held: []byte(text)}
	r.flush()
	return out.String()
}
