"""A robot file in, a checked, engine-neutral Robot out. `build.py` lists the steps."""
