"""Starts a new op: an example to edit, or a spec from an entry of Paddle's op YAML."""
