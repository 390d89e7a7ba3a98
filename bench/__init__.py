"""`make bench`: davit's cost in the sandbox. Each benchmark is a function of a Sandbox, listed in __main__.py."""
