"""Writing picks to a video: packets are copied wherever they can be, and the rest is encoded."""
