"""From findings to a result: verdicts, evidence and scores."""
