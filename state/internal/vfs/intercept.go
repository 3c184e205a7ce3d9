package vfs

import (
	"io/fs"
	"os"
)

// An Op is a kind of step, as faults.log spells it.
type Op string

// The steps that change durable state.
const (
	Create   Op = "create"
	Write    Op = "write"
	Truncate Op = "truncate"
	Allocate Op = "fallocate"
	Sync     Op = "fsync"
	Rename   Op = "rename"
	Link     Op = "link"
	Remove   Op = "remove"
	Mkdir    Op = "mkdir"
	SyncDir  Op = "fsyncdir"
)

// A Step is a change about to be made.
type Step struct {
	Op         Op
	Path       string // for a rename or a link, the new name
	NeedsSpace bool
}

// Intercepted is the real file system, with a function that is called before
// each step. If that returns an error, the step fails with it and does nothing.
type Intercepted func(Step) error

func (before Intercepted) do(step Step, change func() error) error {
	if err := before(step); err != nil {
		return &fs.PathError{Op: string(step.Op), Path: step.Path, Err: err}
	}
	return change()
}

// Create implements FS.
func (before Intercepted) Create(path string) (File, error) {
	var f File
	err := before.do(Step{Create, path, true}, func() (err error) {
		f, err = OS{}.Create(path)
		return err
	})
	if err != nil {
		return nil, err
	}
	return interceptedFile{f, path, before}, nil
}

// Open implements FS.
func (before Intercepted) Open(path string) (File, error) {
	f, err := OS{}.Open(path)
	if err != nil {
		return nil, err
	}
	return interceptedFile{f, path, before}, nil
}

// Rename implements FS.
func (before Intercepted) Rename(from, to string) error {
	return before.do(Step{Rename, to, false}, func() error { return OS{}.Rename(from, to) })
}

// Link implements FS.
func (before Intercepted) Link(from, to string) error {
	return before.do(Step{Link, to, false}, func() error { return OS{}.Link(from, to) })
}

// Remove implements FS.
func (before Intercepted) Remove(path string) error {
	return before.do(Step{Remove, path, false}, func() error { return OS{}.Remove(path) })
}

// Mkdir implements FS.
func (before Intercepted) Mkdir(path string) error {
	return before.do(Step{Mkdir, path, true}, func() error { return OS{}.Mkdir(path) })
}

// SyncDir implements FS.
func (before Intercepted) SyncDir(path string) error {
	return before.do(Step{SyncDir, path, false}, func() error { return OS{}.SyncDir(path) })
}

type interceptedFile struct {
	File
	path   string
	before Intercepted
}

func (f interceptedFile) Write(data []byte) error {
	info, err := os.Stat(f.path)
	grows := err != nil || info.Size() < int64(len(data))
	return f.before.do(Step{Write, f.path, grows}, func() error { return f.File.Write(data) })
}

func (f interceptedFile) Truncate(size int64) error {
	return f.before.do(Step{Truncate, f.path, false}, func() error { return f.File.Truncate(size) })
}

func (f interceptedFile) Allocate(size int64) error {
	return f.before.do(Step{Allocate, f.path, true}, func() error { return f.File.Allocate(size) })
}

func (f interceptedFile) Sync() error {
	return f.before.do(Step{Sync, f.path, false}, f.File.Sync)
}
