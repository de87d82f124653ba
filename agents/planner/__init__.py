"""The planner: a model of what each gait achieves, a search in that model, and proofs of the best."""
