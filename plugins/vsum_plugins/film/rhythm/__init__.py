"""Finding the beats and bars of a piece of music."""
