"""For each exercise: its cases, points, hints and known mistakes. docs/authors.md explains them."""
