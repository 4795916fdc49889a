"""Generating stubs, keys and notebook metadata from the solutions."""
