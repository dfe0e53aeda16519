"""`opcheck model`: each call that a model makes is judged alone, on its real arguments."""
