"""Results as terminal cards. Returns them; never prints."""
