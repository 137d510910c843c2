"""What is said: transcripts, their sentences, and what is picked by them."""

NO_TRANSCRIPT = (
    "no transcript; it takes an .srt or .vtt of the same name, or speech and --transcribe"
)
