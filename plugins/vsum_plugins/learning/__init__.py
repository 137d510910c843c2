"""What trained plugins share: decision trees, scores as named terms, and the shipped models."""
