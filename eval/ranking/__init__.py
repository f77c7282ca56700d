"""How well the modes rank: quick trials, the choice of settings, and the published tables."""
