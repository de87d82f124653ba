"""A URDF for a robot that has none, from a ruler and a kitchen scale."""
