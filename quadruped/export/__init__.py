"""Policies for a microcontroller: C, plain Python, or a table of poses."""
