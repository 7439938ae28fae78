"""Lanes as rows and pages of poses."""
