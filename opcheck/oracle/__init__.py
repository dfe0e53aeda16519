"""What a right kernel returns: expected values, error budgets and numerical derivatives."""
