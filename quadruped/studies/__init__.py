"""Many runs at once: comparisons, and the papers' results."""
