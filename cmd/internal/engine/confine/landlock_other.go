//go:build !linux

package confine

import "errors"

const noLandlock = "only Linux has Landlock"

// Enforced reports whether Wrap confines anything here, and if not, why.
func Enforced() (ok bool, why string) { return false, noLandlock }

func restrict([]string) error { return errors.New(noLandlock) }
