"""The review screen. It is the only part of the app that uses the engine's `Review`."""
