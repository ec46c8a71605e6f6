"""The agent's behaviours, one middleware each. `graph.py` lists them in order."""
