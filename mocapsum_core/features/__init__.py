"""From a recording to numbers that methods can use: cleaning, kinematics and the auto-encoder."""
