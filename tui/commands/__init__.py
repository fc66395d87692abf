"""The commands, one file each. Each has `run(arguments)`, which returns the exit status."""
