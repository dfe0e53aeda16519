"""The computed calls of Paddle-Lite. `operator(op_type, *inputs, **attributes)` runs one operator."""
