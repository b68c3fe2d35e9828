"""The cases of scripts/bench.py. Each has `run()`, which prints a table and returns how many checks failed."""
