"""What comes next: a combination of simple models, and its record on the same series."""
