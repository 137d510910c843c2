"""Opening a file, and finding out what it holds."""
