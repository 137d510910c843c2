"""Input, output and pictures on a real terminal, which may be behind a slow or dropping link."""
