package proc

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	adoptsOrphans = false
	fionread      = 0x4004667f // FIONREAD in sys/filio.h
	stateZombie   = 5          // SZOMB in sys/proc.h
)

// becomeSubreaper has nothing to do: on macOS every orphan goes to launchd.
func becomeSubreaper() error { return nil }

// bootID avoids kern.boottime, which moves when the clock is set.
func bootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
}

// processes returns the process table, by pid.
func processes() map[int]process {
	rows, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make(map[int]process, len(rows))
	for i := range rows {
		p := fromKinfo(&rows[i])
		table[p.pid] = p
	}
	return table
}

func lookup(pid int) (process, bool) {
	row, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}
	return fromKinfo(row), true
}

func fromKinfo(row *unix.KinfoProc) process {
	pid := int(row.Proc.P_pid)
	session, _ := unix.Getsid(pid) // -1 for a zombie, which no tree owns
	return process{
		pid:     pid,
		parent:  int(row.Eproc.Ppid),
		group:   int(row.Eproc.Pgid),
		session: session,
		start:   uint64(row.Proc.P_starttime.Nano() / 1000),
		ignored: uint64(row.Proc.P_sigignore),
		zombie:  row.Proc.P_stat == stateZombie,
	}
}

// environOf returns the environment that a process started with, unless the
// system hides it. It follows a count of arguments, the program's path, some
// padding and the arguments.
func environOf(pid int) []string {
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < 4 {
		return nil
	}
	argc := int(binary.NativeEndian.Uint32(raw))
	_, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[min(argc, len(words)):]
}
