"""Plain data: footage, samples, segments and settings."""
