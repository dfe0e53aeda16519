"""Shape rules over unknown and symbolic lengths, and the check of a backend's own inference."""
