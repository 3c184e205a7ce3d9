package job

import (
	"crypto/sha256"
	"encoding/hex"
)

// Digest identifies text in a record without repeating it. It is short, so it
// tells changes apart but is no defence against someone who picks the text.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}
