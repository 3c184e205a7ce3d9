run: echo synced
