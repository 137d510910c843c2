"""From the files and folders that a user names to sources."""
