"""Sound in and out: the devices, what is playing, and its echo."""
