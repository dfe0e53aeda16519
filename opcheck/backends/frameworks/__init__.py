"""The bundled frameworks. Each module imports its framework, so only a kernel's process imports these."""
