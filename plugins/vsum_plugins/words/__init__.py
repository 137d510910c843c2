"""What is said: transcripts, their sentences, and what is picked by them."""
