"""From scored segments to a finished summary."""
