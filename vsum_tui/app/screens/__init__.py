"""The base of the screens, and the dialogs."""
