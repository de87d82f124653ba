"""Training runs: their settings, loop, folder and gait test."""
