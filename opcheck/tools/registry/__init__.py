"""Paddle's op YAML: its files, views, compatibility names and versions. Nothing in it is executed."""
