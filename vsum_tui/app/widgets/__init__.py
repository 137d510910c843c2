"""Widgets that several screens use. Each only draws what it is given."""
