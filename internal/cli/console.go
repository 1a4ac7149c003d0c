package cli

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
	"unicode"

	"golang.org/x/term"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
	"tfsecrets/internal/query"
)

// maxErrors keeps one mistake that is repeated all over a file from flooding a log.
const maxErrors = 100

// console is the program's one voice on standard error.
type console struct {
	Streams
	terminal, colour bool
	stdinTaken       bool

	mu      sync.Mutex
	ticking bool // the last line is a progress line, to be overwritten
	raw     bool // the terminal is in raw mode, where a line break does not return to the left
}

func newConsole(streams Streams) *console {
	terminal := isTerminal(streams.Err) && os.Getenv("TERM") != "dumb"
	return &console{Streams: streams, terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == ""}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func (c *console) write(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ticking {
		text = "\r" + strings.Repeat(" ", 16) + "\r" + text
	}
	c.ticking = text != "" && !strings.HasSuffix(text, "\n") && !strings.HasSuffix(text, "\r")
	if c.raw {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	_, _ = c.Err.WriteString(text) // there is nowhere to report it
}

// question writes an unfinished line that is not to be overwritten.
func (c *console) question(text string) { _, _ = c.Err.WriteString(text) }

func (c *console) setRaw(raw bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.raw = raw
}

func (c *console) say(label, colour, text string) {
	if c.colour {
		label = "\x1b[" + colour + "m" + label + "\x1b[0m"
	}
	c.write("tfsecrets: " + label + " " + printable(text) + "\n")
}

func (c *console) note(text string) { c.write("tfsecrets: " + printable(text) + "\n") }
func (c *console) warn(text string) { c.say("warning:", "33", text) }

// printable keeps a key's name from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// report gives a hint once for a run of errors that share it.
func (c *console) report(err error) {
	all := fault.All(err)
	shown := all[:min(len(all), maxErrors)]
	for i, e := range shown {
		c.say("error:", "1;31", e.Cause)
		if e.Next != "" && (i == len(shown)-1 || shown[i+1].Next != e.Next) {
			c.say("hint:", "36", e.Next)
		}
	}
	if len(all) > len(shown) {
		c.note(fmt.Sprintf("and %d more errors", len(all)-len(shown)))
	}
}

// step logs one line, and on a terminal counts the seconds until done is called.
func (c *console) step(what string) (done func()) {
	c.note(what)
	if !c.terminal {
		return func() {}
	}
	start, stop, stopped := time.Now(), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-time.After(time.Second):
				c.write(fmt.Sprintf("  ... %.0fs", time.Since(start).Seconds()))
			case <-stop:
				c.write("")
				return
			}
		}
	}()
	return func() { close(stop); <-stopped }
}

// table shows a person what the JSON result says.
func table[T ~string](c *console, rows map[string]T) {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		fmt.Fprintf(w, "  %s\t%s\n", printable(name), rows[name])
	}
	_ = w.Flush() // a Builder cannot fail
	c.write(text.String())
}

// data reads standard input as a command's data.
func (c *console) data(limit int) ([]byte, error) {
	if c.stdinTaken {
		return nil, fault.Usage("standard input cannot be both the query and the data").Hint("give the options as flags, or in %s", queryVariable)
	}
	if isTerminal(c.In) {
		return nil, query.Missing("data on standard input", "pipe it in; a terminal is never read, since it would show what is typed")
	}
	data, err := input.Stream(c.In, limit)
	return data, fault.In("standard input", err)
}
