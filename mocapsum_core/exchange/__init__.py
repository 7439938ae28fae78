"""Annotations in; annotations, key poses, pictures and reports out."""
