"""The code that runs on a robot: ordinary C and Python, beside which an export puts a gait's tables."""
