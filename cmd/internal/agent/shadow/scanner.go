package shadow

import "math/bits"

const (
	esc = 0x1b
	bel = 0x07
	can = 0x18
	sub = 0x1a

	maxUnit = 64 // bytes kept of a sequence; those that are told apart are far shorter
)

// A scanner finds where the characters and escape sequences of a stream end.
// It takes constant time and room for each byte, so it can sit in the pass-through.
type scanner struct {
	state state
	owed  int // continuation bytes
	unit  []byte
}

type state int

const (
	ground   state = iota
	inEscape       // after ESC
	inCSI
	inString // OSC, DCS and their kin
	inCount  // a known number of bytes is owed
)

func (s *scanner) between() bool { return s.state == ground }

// step takes a byte, and returns the unit that it completes, if any. That is good until the next step.
func (s *scanner) step(b byte) []byte {
	if s.state == ground || b == esc {
		s.unit = s.unit[:0] // so a string that ends in ESC \ is known by that alone
	}
	if len(s.unit) < maxUnit {
		s.unit = append(s.unit, b)
	}
	if s.state = s.next(b); s.state == ground {
		return s.unit
	}
	return nil
}

func (s *scanner) next(b byte) state {
	switch {
	case b == esc:
		return inEscape
	case b == can || b == sub:
		return ground
	case s.state == ground && b >= 0xc0:
		return s.owe(bits.LeadingZeros8(^b) - 1)
	case s.state == inCount:
		return s.owe(s.owed - 1)
	case s.state == inEscape:
		return afterEscape(b, len(s.unit) == 2)
	case s.state == inCSI && b < 0x40, s.state == inString && b != bel:
		return s.state
	}
	return ground
}

func (s *scanner) owe(n int) state {
	if s.owed = n; n > 0 {
		return inCount
	}
	return ground
}

func afterEscape(b byte, first bool) state {
	switch {
	case b >= 0x20 && b < 0x30:
		return inEscape
	case !first:
		return ground
	case b == '[':
		return inCSI
	case b == ']', b == 'P', b == '_', b == '^', b == 'X':
		return inString
	}
	return ground
}
