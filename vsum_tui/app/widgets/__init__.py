"""The parts of the screens. Each only draws what it is given."""
