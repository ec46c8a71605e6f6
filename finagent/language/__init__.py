"""Reading English: the `Question`, the types of parameters, embeddings and word search."""
