"""`agentscore dismiss`: finding the findings, and keeping the files that record them."""
