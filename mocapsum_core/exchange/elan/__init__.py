"""Lanes as the tiers of an ELAN file, out and in."""
