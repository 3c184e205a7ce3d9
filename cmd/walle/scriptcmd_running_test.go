package main

import (
	"encoding/binary"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	maps.Copy(scriptCommands, map[string]scriptCommand{
		"checkout": cmdCheckout,
		"snapshot": cmdSnapshot,
		"touched":  cmdTouched,
		"private":  cmdPrivate,
		"nowhere":  cmdNowhere,
		"encode":   cmdEncode,
		"peak":     cmdPeak,
	})
}

// checkout DIR copies a folder of this repository to the same place in $WORK.
func cmdCheckout(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS(filepath.Join("../..", args[0]))))
}

// snapshot DIR notes how every file in a folder stands, for touched.
func cmdSnapshot(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv("snapshot:"+args[0], strings.Join(fileStamps(ts, args[0]), "\n"))
}

// touched DIR [FILE…] checks that exactly these files were made, written or
// removed since the snapshot.
func cmdTouched(ts *testscript.TestScript, _ bool, args []string) {
	seen := map[string]int{}
	for _, stamp := range append(strings.Split(ts.Getenv("snapshot:"+args[0]), "\n"), fileStamps(ts, args[0])...) {
		seen[stamp]++
	}
	touched := map[string]bool{}
	for stamp, times := range seen {
		if name, _, ok := strings.Cut(stamp, "\t"); ok && times == 1 {
			touched[name] = true
		}
	}
	if got := slices.Sorted(maps.Keys(touched)); !slices.Equal(got, slices.Sorted(slices.Values(args[1:]))) {
		ts.Fatalf("touched in %s: %q", args[0], got)
	}
}

func fileStamps(ts *testscript.TestScript, dir string) (stamps []string) {
	eachEntry(ts, dir, func(name string, info fs.FileInfo) {
		if !info.IsDir() {
			stamps = append(stamps, fmt.Sprint(name, "\t", info.Size(), info.Mode(), info.ModTime().UnixNano()))
		}
	})
	return stamps
}

// private DIR checks that every folder in it is 0700, and every file 0600.
func cmdPrivate(ts *testscript.TestScript, _ bool, args []string) {
	eachEntry(ts, args[0], func(name string, info fs.FileInfo) {
		if mode := info.Mode(); mode != fs.ModeDir|0o700 && mode != 0o600 {
			ts.Fatalf("%s is %v", name, mode)
		}
	})
}

// nowhere TEXT DIR checks that no file in a folder holds the text.
func cmdNowhere(ts *testscript.TestScript, _ bool, args []string) {
	eachEntry(ts, args[1], func(name string, info fs.FileInfo) {
		if info.Mode().IsRegular() && strings.Contains(ts.ReadFile(filepath.Join(args[1], name)), args[0]) {
			ts.Fatalf("%s holds %q", name, args[0])
		}
	})
}

func eachEntry(ts *testscript.TestScript, dir string, visit func(name string, info fs.FileInfo)) {
	ts.Check(fs.WalkDir(os.DirFS(ts.MkAbs(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
		ts.Check(err)
		info, err := entry.Info()
		ts.Check(err)
		visit(name, info)
		return nil
	}))
}

// encode bom|crlf|utf16le|utf16be FILE saves a file again as another editor would.
func cmdEncode(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[1])
	var saved []byte
	switch args[0] {
	case "bom":
		saved = []byte("\uFEFF" + text)
	case "crlf":
		saved = []byte(strings.ReplaceAll(text, "\n", "\r\n"))
	default:
		order := map[string]binary.AppendByteOrder{"utf16le": binary.LittleEndian, "utf16be": binary.BigEndian}[args[0]]
		for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
			saved = order.AppendUint16(saved, unit)
		}
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), saved, 0o600))
}

// peak MIB FILE checks the most memory that a process has used, in a copy of its
// /proc status. A binary with the race detector is several times its real size.
func cmdPeak(ts *testscript.TestScript, _ bool, args []string) {
	_, rest, _ := strings.Cut(ts.ReadFile(args[1]), "VmHWM:")
	var kib int
	_, err := fmt.Sscan(rest, &kib)
	if ts.Check(err); kib > number(ts, args[0])<<10 && os.Getenv(raceVar) == "" {
		ts.Fatalf("it used %d KiB", kib)
	}
}
