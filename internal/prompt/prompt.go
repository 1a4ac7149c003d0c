// Package prompt reads values from a terminal without showing them.
//
// The terminal's own line editing cuts a line at 4,095 bytes, and would hand the
// second line of a pasted key to the next question. So the terminal is put in raw
// mode and asked to mark pasted text.
package prompt

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/term"

	"tfsecrets/internal/fault"
)

const (
	markPastes, stopMarking = "\x1b[?2004h", "\x1b[?2004l"
	pasteStart, pasteEnd    = "\x1b[200~", "\x1b[201~"

	ctrlC, ctrlD, ctrlU, backspace, del = 3, 4, 21, 8, 127
)

// ErrStrayKey is the error for an answer with an arrow key or the like in it, which the person could not see.
var ErrStrayKey = errors.New("a key that is not text was pressed")

// ErrNoTerminal is the error for standard input that is not a terminal.
var ErrNoTerminal = fault.Usage("prompt needs a terminal on standard input").
	Hint("in a script, use --file, or pipe one value into --secret ID --value-file -")

// Terminal hides all input until it is restored.
type Terminal struct {
	answers chan answer
	// Restore gives the terminal its settings back.
	Restore func()
}

type answer struct {
	text []byte
	err  error
}

// Open takes over the terminal on in, and writes its settings to screen. Ctrl-C
// is no signal in raw mode, so it calls interrupt.
func Open(in *os.File, screen io.Writer, interrupt func()) (*Terminal, error) {
	before, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return nil, ErrNoTerminal
	}
	_, _ = io.WriteString(screen, markPastes) // without it, typing still works
	// The buffer lets Ctrl-C be seen behind answers that were typed ahead.
	t := &Terminal{answers: make(chan answer, 64), Restore: func() {
		_, _ = io.WriteString(screen, stopMarking)
		_ = term.Restore(int(in.Fd()), before) // fails only if the terminal has gone
	}}
	go func() {
		defer close(t.answers)
		for keys := bufio.NewReader(in); ; {
			text, err := readAnswer(keys)
			if errors.Is(err, context.Canceled) {
				interrupt()
			}
			if t.answers <- (answer{text, err}); err != nil && !errors.Is(err, ErrStrayKey) {
				return
			}
		}
	}()
	return t, nil
}

// Read returns the next answer. After Ctrl-D it returns io.EOF.
func (t *Terminal) Read(ctx context.Context) ([]byte, error) {
	select {
	case a, open := <-t.answers:
		if !open {
			return nil, io.EOF
		}
		return a.text, a.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// isUnfinished recognises the start of a PEM key or of a JSON document, from a terminal that does not mark pastes.
func isUnfinished(text []byte) bool {
	openPEM := bytes.Count(text, []byte("-----BEGIN ")) > bytes.Count(text, []byte("-----END "))
	firstLine, _, _ := bytes.Cut(text, []byte("\n"))
	return openPEM || string(firstLine) == "{" && !json.Valid(text)
}

func readAnswer(keys *bufio.Reader) ([]byte, error) {
	var text []byte
	for pasting := false; ; {
		key, err := keys.ReadByte()
		switch {
		case err != nil, key == ctrlD && len(text) == 0:
			return nil, io.EOF
		case key == ctrlC:
			return nil, context.Canceled
		case key == '\r' || key == '\n':
			// A terminal sends a pasted line break as CR, or as CR and LF.
			if next, _ := keys.Peek(min(1, keys.Buffered())); key == '\r' && string(next) == "\n" {
				_, _ = keys.Discard(1) // it is in the buffer
			}
			if pasting || isUnfinished(text) {
				text = append(text, '\n')
				continue
			}
			if bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' }) {
				return nil, ErrStrayKey
			}
			return text, nil
		case key == ctrlU:
			text = nil
		case key == backspace || key == del:
			_, size := utf8.DecodeLastRune(text)
			text = text[:len(text)-size]
		default:
			text = append(text, key)
		}
		if rest, ok := bytes.CutSuffix(text, []byte(pasteStart)); ok {
			text, pasting = rest, true
		} else if rest, ok := bytes.CutSuffix(text, []byte(pasteEnd)); ok {
			text, pasting = rest, false
		}
	}
}
