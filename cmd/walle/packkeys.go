package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/cmd/internal/setup/pack"
	"github.com/walle/walle/cmd/internal/setup/signature"
)

const passwordVariable = "WALLE_PACK_PASSWORD"

func packTrustCommand() command {
	return command{
		name: "trust", args: "KEY", summary: "trust a publisher's minisign key",
		about:   "KEY is a .pub file, or its line that starts with RW. Trust says whose a pack is, and accepts no job.",
		example: "walle pack trust alice.pub",
		flags:   []cli.Flag{&cli.BoolFlag{Name: "remove", Usage: "stop trusting it; accepted jobs go on"}},
		json:    true, run: onHost(trustKey),
	}
}

func packKeygenCommand() command {
	return command{
		name: "keygen", summary: "make a minisign key to sign packs with", example: "walle pack keygen",
		about: "It writes the secret key, and the public one beside it as a .pub file. It never overwrites either.\n" +
			"The password comes from $" + passwordVariable + " or the terminal.",
		flags: []cli.Flag{secretFlag(), &cli.BoolFlag{Name: "no-password", Usage: "leave the secret key unencrypted"}},
		json:  true, run: makeKey,
	}
}

func packSignCommand() command {
	return command{
		name: "sign", args: "DIR", summary: "sign a pack that you publish", example: "walle pack sign .",
		about: "It writes pack.pub, pack.sum and pack.sum.minisig in DIR. Commit them, and sign again after any change.",
		flags: []cli.Flag{secretFlag(), &cli.BoolFlag{Name: "sum-only", Usage: "write only pack.sum, for minisign to sign"}},
		json:  true, run: signPack,
	}
}

func secretFlag() cli.Flag {
	return &cli.StringFlag{Name: "key", Usage: "the secret key's `FILE` (default: ~/.walle/pack.key)"}
}

func secretPath(c *call) (string, error) {
	if c.String("key") != "" {
		return filepath.Abs(c.String("key"))
	}
	home, err := site.Home()
	return filepath.Join(home, "pack.key"), err
}

// readKey takes a public key, or the path of a file that holds one.
func readKey(keyOrPath string) (signature.Key, error) {
	if text, err := os.ReadFile(keyOrPath); err == nil {
		keyOrPath = string(text)
	}
	key, err := signature.ParseKey(keyOrPath)
	if err != nil {
		return key, site.Usagef("%w", err)
	}
	return key, nil
}

func trustKey(c *call, s *site.Site) error {
	key, err := readKey(c.arg())
	if err == nil {
		err = pack.SetTrust(s.Ledger, key, !c.Bool("remove"))
	}
	if err != nil {
		return err
	}
	return show(c, view.PublisherOf(s, &key), func(p *page) {
		if c.Bool("remove") {
			p.line("%s is not trusted. Jobs that were accepted go on; `walle pack rm` stops them.", key.ID())
		} else {
			p.line("%s is trusted. Each job of its packs still needs `walle accept`.", key.ID())
		}
	})
}

type madeKey struct {
	Key        string `json:"key"` // the public one
	KeyID      string `json:"key_id"`
	SecretFile string `json:"secret_file"`
	PublicFile string `json:"public_file"`
}

func makeKey(c *call) error {
	path, err := secretPath(c)
	if err != nil {
		return err
	}
	public := strings.TrimSuffix(path, ".key") + ".pub"
	for _, file := range []string{path, public} {
		if disk.Exists(file) {
			return site.Usagef("%s exists, and is left as it is\n  hint: name another file with --key", file)
		}
	}
	var password string
	if !c.Bool("no-password") {
		if password, err = newPassword(); err != nil {
			return err
		}
	}
	secret, text, err := signature.NewSecret(password)
	if err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600), os.WriteFile(public, secret.Public().File(), 0o644)); err != nil {
		return err
	}
	v := madeKey{secret.Public().String(), secret.Public().ID(), path, public}
	return show(c, v, func(p *page) {
		p.line("The secret key is %s, and the public one %s. Your users run:\n  walle pack trust %s", short(path), short(public), v.Key)
	})
}

func newPassword() (string, error) {
	password, err := askPassword("Password: ")
	if err != nil {
		return "", err
	}
	if again, err := askPassword("The same again: "); err != nil || again != password || password == "" {
		return "", site.Usagef("no key was made: the passwords are empty or differ\n  hint: for a key without one, add --no-password")
	}
	return password, nil
}

func askPassword(prompt string) (string, error) {
	if password := os.Getenv(passwordVariable); password != "" {
		return password, nil
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return "", site.Usagef("there is no terminal to ask for the key's password on\n  hint: set %s", passwordVariable)
	}
	fmt.Fprint(os.Stderr, prompt)
	defer fmt.Fprintln(os.Stderr)
	password, err := term.ReadPassword(int(os.Stdin.Fd()))
	return string(password), err
}

// A signedPack has only its SumFile while the signing is left to minisign.
type signedPack struct {
	SumFile string  `json:"sum_file"`
	Digest  *string `json:"digest"`
	Key     *string `json:"key"`
	KeyID   *string `json:"key_id"`
}

func signPack(c *call) error {
	dir, err := filepath.Abs(c.arg())
	if err != nil {
		return err
	}
	v := signedPack{SumFile: pack.SumPath(dir)}
	if c.Bool("sum-only") {
		if err := pack.Sum(c.arg()); err != nil {
			return err
		}
		return show(c, v, func(p *page) { p.line("Now run: minisign -Sm %s", pack.SumPath(c.arg())) })
	}
	secret, err := readSecret(c, dir)
	if err != nil {
		return err
	}
	digest, err := pack.Sign(c.arg(), secret)
	if err != nil {
		return err
	}
	v.Digest, v.Key, v.KeyID = &digest, new(secret.Public().String()), new(secret.Public().ID())
	return show(c, v, func(p *page) { p.line("%s is signed by %s, and its digest is %s", c.arg(), *v.KeyID, digest) })
}

func readSecret(c *call, dir string) (secret signature.Secret, err error) {
	path, err := secretPath(c)
	if err != nil {
		return secret, err
	}
	if disk.Inside(dir, path) {
		return secret, site.Usagef("the secret key %s is inside the pack, and would be published with it\n  hint: move it out", path)
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return secret, site.Usagef("there is no key at %s\n  hint: make one with `walle pack keygen`, or name one of minisign's with --key", path)
	} else if err != nil {
		return secret, err
	}
	if secret, err = signature.ParseSecret(text, func() (string, error) { return askPassword("Password: ") }); err != nil {
		return secret, fmt.Errorf("%s: %w", path, err)
	}
	return secret, nil
}
