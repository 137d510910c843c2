"""One small vsum plugin of each kind."""
