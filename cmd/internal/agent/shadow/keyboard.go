package shadow

import (
	"io"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	pause   = 1500 * time.Millisecond // after a key, for which the user counts as typing
	maxKeys = 256                     // kept for the watcher
)

// Keys that are not text go by these names.
const (
	keyEnter     = "\r"
	keyEscape    = "\x1b"
	keyInterrupt = "\x03"
	keyUp        = "up"
	keyDown      = "down"
	keyOther     = "other"
)

// A keyboard passes input on to the CLI, and notes which of it a person typed.
type keyboard struct {
	writing sync.Mutex // orders the user's bytes and walle's key
	cli     io.Writer
	changed func()

	mu      sync.Mutex
	scanner scanner
	skip    int       // bytes left of an old-style mouse report
	heard   time.Time // any byte
	typed   time.Time
	keys    []string
	ctrlC   time.Time // the first since the keys were taken
}

func (k *keyboard) Write(p []byte) (int, error) {
	k.note(p) // first, so that a key which is waiting its turn already counts
	k.writing.Lock()
	defer k.writing.Unlock()
	return k.cli.Write(p)
}

func (k *keyboard) note(p []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.heard) > pause { // Alt-] looks like the start of a reply that never ends
		k.scanner, k.skip = scanner{}, 0
	}
	k.heard = time.Now()
	for _, b := range p {
		if k.skip > 0 {
			k.skip--
		} else if unit := k.scanner.step(b); string(unit) == "\x1b[M" {
			k.skip = 3
		} else if unit != nil {
			k.pressed(keyOf(string(unit)))
		}
	}
	if string(p) == keyEscape && string(k.scanner.unit) == keyEscape {
		k.scanner = scanner{}
		k.pressed(keyEscape)
	}
}

func (k *keyboard) pressed(key string) {
	if key == "" {
		return
	}
	if last := len(k.keys) - 1; last >= 0 && k.keys[last] == "\x1bO" { // the first half of an arrow, in application mode
		k.keys, key = k.keys[:last], keyOf("\x1b["+key)
	}
	if key == keyInterrupt && k.ctrlC.IsZero() {
		k.ctrlC = k.heard
	}
	if k.typed = k.heard; len(k.keys) < maxKeys {
		k.keys = append(k.keys, key)
	}
	k.changed()
}

// busy reports whether the user is typing, or a key of walle's would land inside a sequence.
func (k *keyboard) busy() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return time.Since(k.typed) < pause || (!k.scanner.between() || k.skip > 0) && time.Since(k.heard) < pause
}

// take returns the keys pressed since it was last called, and when Ctrl-C was, if it was.
func (k *keyboard) take() (keys []string, ctrlC time.Time) {
	k.mu.Lock()
	defer k.mu.Unlock()
	keys, ctrlC = k.keys, k.ctrlC
	k.keys, k.ctrlC = nil, time.Time{}
	return keys, ctrlC
}

// keyOf names the key that a unit of input stands for, or returns "" for the terminal's own words.
func keyOf(unit string) string {
	if unit == "\x1b\\" || strings.HasPrefix(unit, "\x1b]") {
		return ""
	}
	body, ok := strings.CutPrefix(unit, "\x1b[")
	if !ok || body == "" {
		return unit
	}
	params, final := strings.Split(body[:len(body)-1], ";"), body[len(body)-1]
	params = append(params, "", "")
	switch {
	case strings.IndexByte("<=>?", body[0]) >= 0, strings.IndexByte("IOMRcnty", final) >= 0:
		return "" // mouse, focus, cursor position, attributes, status, size and modes
	case strings.HasSuffix(params[1], ":3"):
		return "" // a key's release
	case final == 'A':
		return keyUp
	case final == 'B':
		return keyDown
	case final == 'u': // the kitty protocol
		return codedKey(params[0], params[1])
	case final == '~' && params[0] == "27": // xterm's modifyOtherKeys
		return codedKey(params[2], params[1])
	}
	return keyOther
}

func codedKey(code, modifiers string) string {
	number := func(text string) int {
		text, _, _ = strings.Cut(text, ":")
		n, _ := strconv.Atoi(text)
		return n
	}
	const control, locks = 4, 64 | 128
	switch key, held := number(code), max(0, number(modifiers)-1)&^locks; {
	case key == 'c' && held == control:
		return keyInterrupt
	case key < 0x80 && held == 0:
		return string(rune(key))
	}
	return keyOther
}
