"""The pictures of a clip, drawn without a display."""
