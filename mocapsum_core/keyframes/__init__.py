"""Ways to pick key frames, and to carry marks to other repetitions."""
