"""The one matcher. `match` gives a description's features against a call, `support` scores and assigns."""
