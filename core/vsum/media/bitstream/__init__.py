"""The syntax of coded video, as far as cutting it needs."""
