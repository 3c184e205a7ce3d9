package proc

import (
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	adoptsOrphans = true
	fionread      = unix.TIOCINQ
)

func becomeSubreaper() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

func bootID() string { return strings.TrimSpace(readProc("/proc/sys/kernel/random/boot_id")) }

// processes returns the process table, by pid. A process that exits during the
// scan may have forked one that the listing missed, so then it lists again.
func processes() map[int]process {
	table := map[int]process{}
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return table // this /proc is another namespace's, where our pids mean other processes
	}
	for range 10 {
		if addNewProcesses(table) {
			break
		}
	}
	return table
}

func addNewProcesses(table map[int]process) (allAlive bool) {
	dir, err := os.Open("/proc")
	if err != nil {
		return false
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	allAlive = err == nil
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if _, seen := table[pid]; seen || err != nil {
			continue
		}
		p, ok := lookup(pid)
		if ok {
			table[pid] = p
		}
		allAlive = allAlive && ok && !p.zombie
	}
	return allAlive
}

// A stat holds the fields of /proc/PID/stat that follow the command's name.
type stat []string

// Field numbers, as in proc_pid_stat(5).
const (
	statState     = 3
	statParent    = 4
	statGroup     = 5
	statSession   = 6
	statThreads   = 20
	statStart     = 22
	statMemory    = 23
	statCodeStart = 26
	statIgnored   = 33
	statEnvStart  = 50
	statEnvEnd    = 51
)

func readStat(pid int) (stat, bool) {
	line := readProc("/proc/" + strconv.Itoa(pid) + "/stat")
	s := stat(strings.Fields(line[strings.LastIndexByte(line, ')')+1:])) // the name may hold anything
	return s, len(s) > statEnvEnd-statState
}

func (s stat) number(field int) uint64 {
	n, _ := strconv.ParseUint(s[field-statState], 10, 64)
	return n
}

func lookup(pid int) (process, bool) {
	s, ok := readStat(pid)
	if !ok {
		return process{}, false
	}
	return process{
		pid:     pid,
		parent:  int(s.number(statParent)),
		group:   int(s.number(statGroup)),
		session: int(s.number(statSession)),
		start:   s.number(statStart),
		ignored: s.number(statIgnored),
		// A process shows as a zombie once its first thread exits, though others run.
		zombie: (s[0] == "Z" || s[0] == "X") && s.number(statThreads) <= 1,
	}, true
}

// environOf returns the environment that a process started with. That reads as
// empty in the middle of an exec, which is just where a new daemon tends to be.
func environOf(pid int) []string {
	path := "/proc/" + strconv.Itoa(pid) + "/environ"
	for range 100 {
		if env := readProc(path); env != "" {
			return strings.Split(env, "\x00")
		}
		s, ok := readStat(pid)
		if !ok || s.number(statMemory) == 0 || unix.Access(path, unix.R_OK) != nil {
			break
		}
		if s.number(statCodeStart) != 0 && s.number(statEnvStart) == s.number(statEnvEnd) {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return nil
}

// readProc returns what it can read of a file. Its large reads are rarely torn
// by a change in the process, and it skips the poller that os.File would try.
func readProc(path string) string {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	var text strings.Builder
	for {
		n, _ := unix.Read(fd, buf[:])
		text.Write(buf[:max(n, 0)])
		if n < len(buf) {
			return text.String()
		}
	}
}
