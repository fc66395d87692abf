"""Writing the answer from what was found, and checking each sentence of it."""
