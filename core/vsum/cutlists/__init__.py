"""Reading and writing cut lists."""
