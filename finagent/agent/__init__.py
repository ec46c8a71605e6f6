"""The graph, its middleware, sessions and threads."""
