"""The resolved Robot: its parts, its kinematics, and the form in which it is stored."""
