"""The family of calls around a reference file's example: how it is learnt, and the cases that are drawn from it."""
