"""Measuring decoded frames and sound."""
