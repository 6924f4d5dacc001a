"""Whether a clause tells of trying something out by hand."""

import re

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.grammar import Mood
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.model.vocabulary import Topic

_CHECKS = frozenset({Topic.TEST, Topic.LINT, Topic.TYPES, Topic.BUILD, Topic.CI})


def is_a_trial(frame: Frame) -> bool:
    """It is known by its setting, "against a real server", or by its purpose, "to confirm"."""
    is_own = frame.subject is Subject.SPEAKER or (frame.subject is Subject.NONE and not frame.passive)
    if frame.mood is not Mood.PAST or not is_own or frame.verb not in cues.TRYING_VERBS:
        return False
    signs = cues.IN_A_TRIAL if frame.verb in cues.BY_READING else cues.ON_TRIAL
    said = " ".join(word or "_" for word in frame.sentence_words[:80])
    return frame.thing.topics.isdisjoint(_CHECKS) and re.search(signs, said) is not None
