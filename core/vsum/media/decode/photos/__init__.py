"""Reading a photo, with Pillow, and passing it off as a few seconds of silent video."""
