"""Living with a real terminal, at the far end of a slow link that may drop."""
