"""The research engine. It draws nothing; front ends hold a `Session` and listen to its events."""
