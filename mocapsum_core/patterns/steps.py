"""Cutting takes into steps."""

from mocapsum_core.patterns.actions import find_actions

find_steps = find_actions
