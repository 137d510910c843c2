"""Output formats: video, cut lists, timelines, playlists and pictures."""
