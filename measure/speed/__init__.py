"""The speed benchmark: `python -m measure.speed [PART…]`. docs/speed.md has its figures."""
