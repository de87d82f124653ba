"""Stable-Baselines3's PPO on a batch of robots, and the policies that it learns."""
