"""A task says what a robot is asked to do, what it observes, what is rewarded and what counts as done."""
