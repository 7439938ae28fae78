"""Finding a marked moment or stretch of movement again: the parts of `keyframes.propagation`."""
