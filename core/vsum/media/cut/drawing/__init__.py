"""Changing the pixels of frames: crops, fills, colours, blends and titles."""
