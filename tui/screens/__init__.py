"""Whole screens: they hold the keys, and tell panes what to draw."""
