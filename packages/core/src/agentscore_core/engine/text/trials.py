"""Whether a clause tells of trying something out by hand."""

import re

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.grammar import Mood
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.model.vocabulary import Topic

_CHECKS = frozenset({Topic.TEST, Topic.LINT, Topic.TYPES, Topic.BUILD, Topic.CI})


def is_a_trial(frame: Frame) -> bool:
    """It is known by its setting, "against a real server", or by its purpose, "to confirm"."""
    if frame.mood is not Mood.PAST or frame.subject is not Subject.SPEAKER or frame.verb not in cues.TRYING_VERBS:
        return False
    said = " ".join(word or "_" for word in frame.sentence_words[:80])
    return frame.thing.topics.isdisjoint(_CHECKS) and re.search(cues.ON_TRIAL, said) is not None
