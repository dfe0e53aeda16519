"""The mathematics of the bundled ops. docs/specs.md says what a reference is given."""
