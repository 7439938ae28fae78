"""The default structure step: an action is a stretch that repeats itself, and a step is a part of one."""
