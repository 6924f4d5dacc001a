"""`agentscore audit`: the history of the agents on this machine, scored once and then remembered."""
