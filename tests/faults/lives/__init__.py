"""Walks objects through their lives, and compares where they end up. For the crash and edit tests."""
