"""The computed calls of Paddle."""
