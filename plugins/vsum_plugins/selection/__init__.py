"""Selectors: stages that fill the budget."""
