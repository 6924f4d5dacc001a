"""What people call the fields of a final answer that is data."""

# The words of a field's name, in the singular.
REPORT_WORDS = frozenset(
    """message msg answer response reply report summary result output outcome text content explanation conclusion
    resolution confirmation status detail note action taken done completed performed work change step test
    verification update data final choice advice""".split()
)
# Thoughts, plans, drafts and other people's words. None is the agent's account of its work.
ASIDE_WORDS = frozenset(
    """reasoning thought thinking scratchpad plan planned next todo remaining pending followup follow proposed proposal
    suggested suggestion recommended recommendation required needed skipped failed not draft template example
    quote quoted excerpt snippet citation source original translation translated extracted review complaint feedback
    body subject title code sql query diff patch command commit input prompt request instruction expected story poem
    joke argument arg parameter param""".split()
)
