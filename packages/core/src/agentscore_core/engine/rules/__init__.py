"""The rules. Each asks the state one question about a typed statement, and gives a typed reason."""
