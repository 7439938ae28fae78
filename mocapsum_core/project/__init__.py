"""What a person made of a take: lanes, the edits that change them, and the saved file."""
