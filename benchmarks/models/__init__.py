"""Models for `opcheck model`, and faults to plant in their kernels."""
