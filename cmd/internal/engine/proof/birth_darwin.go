package proof

import "golang.org/x/sys/unix"

func birth(_ string, st *unix.Stat_t) int64 { return st.Btim.Nano() }
