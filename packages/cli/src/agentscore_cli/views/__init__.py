"""One module a view, and the arrangements of results that views share."""
