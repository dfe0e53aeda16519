"""From a job to its results: one pool of workers and one loop, with kernels kept in processes of their own."""
