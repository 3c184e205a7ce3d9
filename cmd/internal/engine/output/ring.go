package output

// A ring keeps the last tailSize bytes added to it. It takes no memory until used.
type ring struct {
	buf    []byte
	oldest int // where the next byte goes, once buf is full
}

func (r *ring) add(p []byte) {
	if len(p) == 0 {
		return
	}
	if r.buf == nil {
		r.buf = make([]byte, 0, tailSize)
	}
	fits := min(len(p), tailSize-len(r.buf))
	r.buf = append(r.buf, p[:fits]...)
	for p = p[fits:]; len(p) > 0; {
		n := copy(r.buf[r.oldest:], p)
		r.oldest = (r.oldest + n) % tailSize
		p = p[n:]
	}
}

func (r *ring) parts() (older, newer []byte) { return r.buf[r.oldest:], r.buf[:r.oldest] }
