"""How usual the input of a failure is. Apart from the results, so that `--help` need not load those."""

REACHES = ("ordinary", "edge", "extreme")
