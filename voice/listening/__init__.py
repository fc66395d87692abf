"""From sound to the words of a turn."""
