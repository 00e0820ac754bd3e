"""The spaCy components, with their set-up checks and saved files."""
