"""The few tags that we need from a photo file, read without touching the picture."""
