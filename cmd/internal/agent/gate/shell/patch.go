package shell

import "strings"

// PatchedPaths returns the files that a patch in Codex's format changes.
func PatchedPaths(patch string) (paths []string) {
	for line := range strings.Lines(patch) {
		for _, header := range []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
			if path, ok := strings.CutPrefix(strings.TrimSpace(line), header); ok {
				paths = append(paths, strings.TrimSpace(path))
			}
		}
	}
	return paths
}

// patched is for Codex's tool when it is run as a command.
func (c *Command) patched() (written []Word) {
	patches := texts(c.Args)
	for _, feed := range c.Feeds {
		text, _ := feed.Prints()
		patches = append(patches, text)
	}
	for _, path := range PatchedPaths(strings.Join(patches, "\n")) {
		written = append(written, Word{Text: path})
	}
	return written
}
