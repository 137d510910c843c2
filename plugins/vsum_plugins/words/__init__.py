"""What is said: transcripts, their sentences, and what is picked by them."""

NO_TRANSCRIPT = (
    "no transcript; put an .srt or .vtt of the same name beside the footage, or add --transcribe"
)
