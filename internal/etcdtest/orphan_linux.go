package etcdtest

import "syscall"

// withParent ends a server along with a test that panics or is killed.
func withParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
