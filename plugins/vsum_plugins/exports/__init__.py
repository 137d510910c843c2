"""Handing a summary over to other tools."""
