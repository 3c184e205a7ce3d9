echo backed up
