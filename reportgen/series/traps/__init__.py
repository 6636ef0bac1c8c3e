"""What is particular to trap data: collections, their effort, and empty traps."""
