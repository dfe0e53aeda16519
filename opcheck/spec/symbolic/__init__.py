"""Shape rules over unknown and symbolic lengths."""
