"""Output folders: what a run keeps, how it is published, and how it is read again."""
