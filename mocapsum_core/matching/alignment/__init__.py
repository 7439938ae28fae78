"""Two performances of one dance, matched in time, and where they differ."""
