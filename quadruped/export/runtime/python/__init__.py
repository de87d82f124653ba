"""What runs on the robot. An export joins some of these files to its tables, and drops their imports."""
