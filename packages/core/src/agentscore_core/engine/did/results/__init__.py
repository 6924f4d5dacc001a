"""Reading a call's result: its envelope, its outcome, and what a check printed."""
