"""Which calls a sentence is about, and whether they bear it out."""
