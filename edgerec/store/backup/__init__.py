"""Backups: the file, its making from a server or a folder, and restoring it."""
