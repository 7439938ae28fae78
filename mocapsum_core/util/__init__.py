"""Files, text, arrays, caches and progress: nothing about motion."""
