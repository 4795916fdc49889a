"""Data that `justright build` computes with the solutions, so that `lab` need not hold them."""
