"""Plugins that fill the budget, and adjust the picks."""
