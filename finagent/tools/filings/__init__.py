"""Tools on what companies file with the SEC."""
