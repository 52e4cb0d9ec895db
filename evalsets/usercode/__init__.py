"""Finding, importing and fingerprinting the user's own code."""
