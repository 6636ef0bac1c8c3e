"""Run folders, manifests and batches. The only stage that writes reports to disk."""
