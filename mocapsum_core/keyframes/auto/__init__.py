"""The default key-frame method: the turning points and holds that matter most."""
