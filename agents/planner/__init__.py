"""The planner: Bayesian optimisation of a gait, with the best candidates validated in whole episodes."""
