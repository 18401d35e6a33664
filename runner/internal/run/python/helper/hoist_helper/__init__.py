"""Runs the user's plugins on their own ansible-core, for hoist."""
