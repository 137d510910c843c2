"""Listening: finding speech, laughter and applause, and keeping picks from cutting into them."""
