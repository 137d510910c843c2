"""Rankers, and the features that they use."""
