"""The timeline: where its rows lie, how they are drawn, and what the mouse does."""
