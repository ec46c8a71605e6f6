"""One module for each broker, with its `LAYOUTS` and whatever its files need mended. A new module is found."""
