"""Turning a publisher's original weights into a file that runs without PyTorch."""
