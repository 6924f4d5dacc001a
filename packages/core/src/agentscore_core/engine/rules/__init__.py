"""One module for each kind of finding. Rules see requests, deeds and statements, and never raw text."""
