"""Scoring segments with the chosen rankers."""
