"""Pictures and viewers of a Robot in a pose. They know nothing of runs."""
