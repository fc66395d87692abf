"""From a run's events to sound."""
