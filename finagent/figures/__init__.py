"""The figure check: each figure of a model's answer is traced to a source, to working, or to an assumption."""
