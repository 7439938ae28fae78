"""Scoring lanes against each other, always beside what chance would score."""
