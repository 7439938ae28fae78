"""Pictures of poses and lanes, drawn without a display."""
