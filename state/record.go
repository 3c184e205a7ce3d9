package state

import (
	"errors"
	"io/fs"

	"github.com/walle/walle/state/internal/files"
)

// Get reads a record. The error wraps fs.ErrNotExist if there is none, and is a
// *CorruptError or a *NewerError if its bytes cannot be read as a T.
func Get[T any](s *Store, key string) (T, error) {
	data, err := s.read(key)
	if err != nil {
		var zero T
		return zero, err
	}
	return decode[T](s.backend(key).Path(key), data)
}

// Update changes a record under its lock, and returns once that is durable. A T
// must encode as a JSON object, and leave the "version" field to the store.
//
// change gets the record, or a zero T if none exists. If it returns Unchanged,
// nothing is written; any other error is returned as it is. It may be called
// more than once, should be brief, and must not write a key that shares its
// lock: one in the same folder whose name agrees up to the first dot, or one
// under the same runs/NAME/.
//
// If the disk fails at the last step, or etcd falls silent, Update may return an error although
// the new record is in place, so a change that is retried must recognise its own work.
func Update[T any](s *Store, key string, change func(v *T, exists bool) error) error {
	return unlessUnchanged(s.backend(key).Update(key, edit(s, key, change)))
}

func edit[T any](s *Store, key string, change func(v *T, exists bool) error) files.Edit {
	return func(old []byte, exists bool) (next []byte, err error) {
		var v T
		if exists {
			if v, err = decode[T](s.backend(key).Path(key), old); err != nil {
				return nil, err
			}
		}
		if err := change(&v, exists); err != nil {
			return nil, err
		}
		return encode(&v)
	}
}

func unlessUnchanged(err error) error {
	if errors.Is(err, Unchanged) {
		return nil
	}
	return err
}

// Draft replaces a record that has a single writer, with no lock and no fsync.
// Readers see the old record or the new one, but until Sync a power cut may
// leave it missing or corrupt. A corrupt record is set aside first.
func Draft[T any](s *Store, key string, v T) error {
	data, err := encode(&v)
	if err != nil {
		return err
	}
	if s.shared(key) { // it costs no more, and a request that arrives late cannot undo a later draft
		return s.cluster.Update(key, func(old []byte, exists bool) (_ []byte, err error) {
			if exists {
				_, err = keepIfCorrupt[T](s, key, old)
			}
			return data, err
		})
	}
	old, err := s.files.Read(key)
	if err == nil {
		_, err = keepIfCorrupt[T](s, key, old)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err != nil {
		return err
	}
	return s.files.Draft(key, data)
}

// Sync makes drafts durable, with their folders. If one is missing, the error
// wraps fs.ErrNotExist and the others are synced all the same.
func (s *Store) Sync(keys ...string) error {
	shared, own := s.split(keys)
	missing, err := s.Missing(shared...)
	if len(missing) > 0 {
		err = &fs.PathError{Op: "sync", Path: s.cluster.Path(missing[0]), Err: fs.ErrNotExist}
	}
	return errors.Join(err, s.files.Sync(own...))
}

// Delete durably removes a record, if there is one, unless a newer walle wrote it.
func (s *Store) Delete(key string) error {
	return s.backend(key).Update(key, func(old []byte, _ bool) ([]byte, error) {
		if _, found, _ := cutVersion(old); found > version {
			return nil, &NewerError{Path: s.backend(key).Path(key), Version: found}
		}
		return nil, nil
	})
}

// SetAside durably keeps a copy of a corrupt record, and then puts replacement
// in its place, or deletes it if that is nil. It returns the copy's path, or ""
// if the record is by now readable or gone, in which case it changes nothing.
func SetAside[T any](s *Store, key string, replacement *T) (copyPath string, err error) {
	err = s.backend(key).Update(key, func(old []byte, exists bool) (next []byte, err error) {
		if copyPath = ""; exists {
			copyPath, err = keepIfCorrupt[T](s, key, old)
		}
		switch {
		case err != nil:
			return nil, err
		case copyPath == "":
			return nil, Unchanged
		case replacement == nil:
			return nil, nil
		}
		return encode(replacement)
	})
	return copyPath, unlessUnchanged(err)
}

// keepIfCorrupt returns no error if a record may now be replaced, along with the
// path of its copy if it needed one.
func keepIfCorrupt[T any](s *Store, key string, data []byte) (string, error) {
	_, err := decode[T](s.backend(key).Path(key), data)
	if _, corrupt := errors.AsType[*CorruptError](err); corrupt {
		return s.files.Quarantine(key, data, !s.shared(key))
	}
	return "", err
}
