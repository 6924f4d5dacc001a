"""Two sets of runs side by side, with the task as the unit. docs/compare.md gives the method."""
