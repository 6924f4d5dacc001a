"""Clean places to install the product in, and the jobs that it must then do."""
