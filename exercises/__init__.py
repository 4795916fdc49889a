"""The course's exercises, one module per notebook."""
