"""The take at the playhead: solid figures, feature curves or silhouettes."""
