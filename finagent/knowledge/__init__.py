"""The user's documents."""
