"""The bundled op specs, one folder for each family."""
