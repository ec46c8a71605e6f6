"""One module for each publisher: its address, its limits and a pure parser of its replies."""
