"""Reading questions: mentions, parameter types, embeddings and word search."""
