"""Loading plugins, and calling their hooks through pluggy."""
