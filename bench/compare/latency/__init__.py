"""The parts of pauses.py."""
