"""Reading packets, frames and sound on the clock of their source."""
