"""All guessing: what each column is for, and what its values are. Where evidence is lacking, it asks."""
