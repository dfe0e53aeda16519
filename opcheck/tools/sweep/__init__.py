"""An op's accuracy over all of its inputs, or very many."""
