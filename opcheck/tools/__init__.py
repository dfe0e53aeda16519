"""What is built on the engine: the gate, lint, audit, sweeps, scripts and scaffolding."""
