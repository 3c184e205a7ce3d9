package update

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"
)

const (
	maxListBytes     = 1 << 20 // of the checksums, and of their signature
	maxArchiveBytes  = 128 << 20
	maxUnpackedBytes = 256 << 20
	downloadTimeout  = 10 * time.Minute
)

// download writes a release's binary to path, if the key vouches for it.
//
// The signature covers a list of digests by file name, and an archive's name holds
// its version and platform. So an old release cannot be served as a new one.
func (u *Updater) download(ctx context.Context, r Release, path string) error {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	name := fmt.Sprintf("walle_%s_%s_%s.tar.gz", r.Version, runtime.GOOS, runtime.GOARCH)
	digest, err := u.signedDigest(ctx, r, name)
	if err != nil {
		return err
	}
	archive, err := u.asset(ctx, r, name, maxArchiveBytes)
	if err != nil {
		return err
	}
	if fmt.Sprintf("%x", sha256.Sum256(archive)) != digest {
		return fmt.Errorf("%s does not have the digest that was signed", name)
	}
	if err := unpack(archive, path); err != nil {
		return fmt.Errorf("cannot unpack %s: %w", name, err)
	}
	return nil
}

func (u *Updater) signedDigest(ctx context.Context, r Release, archive string) (string, error) {
	key, err := u.Key()
	if err != nil {
		return "", err
	}
	name := "walle_" + r.Version + "_checksums.txt"
	list, err := u.asset(ctx, r, name, maxListBytes)
	if err != nil {
		return "", err
	}
	signature, err := u.asset(ctx, r, name+".minisig", maxListBytes)
	if err != nil {
		return "", err
	}
	if err := key.Verify(list, signature); err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	for line := range strings.Lines(string(list)) {
		if fields := strings.Fields(line); len(fields) == 2 && fields[1] == archive {
			return fields[0], nil
		}
	}
	return "", fmt.Errorf("the signed checksums do not list %s", archive)
}

func (u *Updater) asset(ctx context.Context, r Release, name string, limit int64) ([]byte, error) {
	for _, a := range r.Assets {
		if a.Name == name {
			return u.fetch(ctx, a.URL, limit)
		}
	}
	return nil, fmt.Errorf("the release has no %s", name)
}

// unpack takes one file, so no name in the archive decides where anything is written.
func unpack(archive []byte, path string) error {
	plain, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return err
	}
	files := tar.NewReader(plain)
	for left := int64(maxUnpackedBytes); ; {
		file, err := files.Next()
		if errors.Is(err, io.EOF) {
			return errors.New("it holds no file named walle")
		} else if err != nil {
			return err
		}
		const headerBytes = 512
		if left -= headerBytes; file.Size > left {
			return fmt.Errorf("its contents are over %d MiB", maxUnpackedBytes>>20)
		}
		if left -= file.Size; file.Name == "walle" && file.Typeflag == tar.TypeReg {
			return create(path, files, 0o700)
		}
	}
}
