"""What companies file with the SEC."""
