"""Graph assembly, middleware, model clients and direct answers."""
