"""The command line and the review app: two thin front ends on the engine."""
