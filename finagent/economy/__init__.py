"""Economic series, Treasury yields and Treasury securities, from public sources that need no key."""
