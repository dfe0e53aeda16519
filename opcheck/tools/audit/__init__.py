"""Plants faults in a right implementation, and sees which of them the ordinary checks miss."""
