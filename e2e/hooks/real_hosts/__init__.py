"""The four programs that run the stop hook, each in a home of its own, on a scripted model."""
