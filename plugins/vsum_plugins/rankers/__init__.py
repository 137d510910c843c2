"""Rankers: plugins that score segments."""
