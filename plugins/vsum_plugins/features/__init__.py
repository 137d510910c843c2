"""What rankers know about each segment."""
