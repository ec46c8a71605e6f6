"""Where the user's own tools come from, and how any tool is run and served. Each module loads only when needed."""
