"""Summaries for one viewer: likes, people and a learned taste."""

LIKES, PEOPLE = "likes", "people"
"""The topics of opinions. Saved reviews hold these words."""
