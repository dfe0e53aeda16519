"""Cases: drawn from a spec, changed, saved and loaded."""
