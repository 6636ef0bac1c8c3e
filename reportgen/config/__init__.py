"""A YAML file and `--set` overrides in, a validated `Config` out. Imports no heavy library."""
