"""The cpg agent: a smooth periodic gait that obeys a command, learned as loops that the feet follow."""
