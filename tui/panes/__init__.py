"""The parts of the screen. Each draws `State`, and none changes it."""
