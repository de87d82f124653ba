"""Learners. They know Gymnasium spaces and arrays, never the robot or an engine."""
