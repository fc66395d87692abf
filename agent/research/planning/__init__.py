"""Asking the model what to do next, and turning its reply into a revision of the plan."""
