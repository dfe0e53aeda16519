"""From a failing case to a finding: reproduce it, shrink it, and find what triggers it."""
