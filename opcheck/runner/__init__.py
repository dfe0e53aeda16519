"""Plans units of work and runs them, with kernels kept in processes of their own."""
