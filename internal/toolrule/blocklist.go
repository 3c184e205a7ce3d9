package toolrule

// BlocklistIDs returns the ids of the approval gate's built-in blocklist, by which a
// policy can remove an entry. Later versions may add to them.
func BlocklistIDs() []string {
	return []string{
		"recursive-remove", "format-disk", "write-device", "destructive-sudo", "shutdown", "system-write",
		"download-to-shell", "send-credentials", "credential-file", "recursive-permissions", "open-permissions",
		"force-push", "drop-table", "destructive-find", "remote-access", "inline-code", "own-settings",
	}
}
