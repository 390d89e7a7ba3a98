"""`make demo`: davit at work in the sandbox. Each step is a function of a Stage, listed in __main__.py."""
