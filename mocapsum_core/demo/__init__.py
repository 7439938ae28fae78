"""The built-in synthetic dance: two dancers, with the true key poses, steps and figures."""
