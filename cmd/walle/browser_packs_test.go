package main

import (
	"os"
	"path/filepath"
)

func init() { browserTests["packs"] = trustStandsApartFromAcceptance }

func trustStandsApartFromAcceptance(c *center) {
	source := filepath.Join(c.dir, "ops")
	c.check(os.Mkdir(source, 0o700))
	c.check(os.WriteFile(filepath.Join(source, "sync.yaml"), []byte("run: exit 0"), 0o600))
	c.cli("pack", "add", source, "--yes")
	c.cli("accept", "ops_sync", "--yes")
	t := c.open("/permissions")
	t.see("[data-column='Files']", "As pinned")
	t.see("[data-column='Publisher']", "Unsigned")
	t.see("main", "ops_sync (accepted)")
}
