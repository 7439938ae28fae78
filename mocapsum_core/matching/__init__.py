"""Finding a marked moment or stretch of movement again, by subsequence dynamic time warping."""
