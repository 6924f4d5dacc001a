"""The files that a plan lists as those to change: "Files to modify", and then one a line."""

from collections.abc import Iterator

from agentscore_core.engine.slots import Description, Kind, Slot
from agentscore_core.engine.text.blocks import Layout
from agentscore_core.engine.text.sentences import read_sentences
from agentscore_core.engine.text.stems import stem
from agentscore_core.engine.told.directives import Request
from agentscore_core.model.vocabulary import Act
from agentscore_core.support.patterns import regex

_LEAD = regex(r"(?:files? )?(?:to )?(?:modify|create|change|edit|update)(?: (?:or|and) \w+)?(?: :)?")
_FILE = regex(r"[\w./-]+/[\w.-]+\.[a-z]{1,5}")
_MAY_STAY = regex(r"\b(?:no|not|if|may|maybe|optional\w*|possibl\w+|unchanged|verify|check|ref\w*|likely|or)\b|\?")


def read_listed_files(text: str, turn: int) -> Iterator[Request]:
    for tokens, block in read_sentences(text):
        first, lead = tokens[0], " ".join(token.word for token in block.lead.tokens[:8]) if block.lead else ""
        is_listed = block.layout is Layout.ITEM and first is block.tokens[0] and _LEAD.fullmatch(lead)
        if (
            is_listed
            and _FILE.fullmatch(first.text)
            and not _MAY_STAY.search(text[first.end : block.tokens[-1].end].lower())
        ):
            slot = Slot(Kind.PATH, first.text.lower(), first.text, required=True)
            yield Request(
                Description(Act.EDIT, stem("modify"), (Act.CREATE,), slots=(slot,)),
                turn,
                first.start,
                tokens[-1].end,
                confidence=1.0,
            )
