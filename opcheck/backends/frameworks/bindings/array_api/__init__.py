"""The computed calls of the Array API. Each keeps to what the standard specifies."""
