"""Statements as reported, read from the SEC's company facts: every figure that a company has tagged in a filing."""
