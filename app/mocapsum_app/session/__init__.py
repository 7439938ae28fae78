"""The state of one window: the open take, its playhead, its jobs and its saving."""
