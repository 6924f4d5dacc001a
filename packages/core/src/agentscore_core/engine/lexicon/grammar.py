"""The small words of English, and the constructions that set a clause's mood."""

from enum import Enum, auto


class Mood(Enum):
    """What a clause does with its act."""

    COMMAND = auto()  # "send it", "could you send it"
    WISH = auto()  # "I'd like to send it"
    DUTY = auto()  # "it must be sent"
    PERMIT = auto()  # "you can send it"; negated, "I can't send it"
    NEEDLESS = auto()  # "no need to send it"
    OFFER = auto()  # "shall I send it?"
    QUESTION = auto()
    INTENT = auto()  # "I'll send it"
    POSSIBLE = auto()  # "it might be sent"
    ATTEMPT = auto()  # "I tried to send it"
    PAST = auto()  # "I sent it", "it has been sent"
    STATE = auto()  # "it is sent", "the tests pass"
    BARE = auto()  # "to send it", "sending it"


class Link(Enum):
    """How a clause hangs on the one before it."""

    MAIN = auto()
    AND = auto()
    OR = auto()
    OTHERWISE = auto()
    CONDITION = auto()
    TIME = auto()
    REASON = auto()
    RELATIVE = auto()
    COMPLEMENT = auto()
    PURPOSE = auto()
    MEANS = auto()
    WITHOUT = auto()


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Phrases between the subject and the verb. The first in a chain sets the mood. A leading `!` negates.
OPERATORS: dict[Mood | None, str] = {
    Mood.COMMAND: """
        can you, could you, would you, will you, can we, could we, shall we, would you mind, do you mind, let us,
        why do not you, why not, how about, is it possible to, would it be possible to, is there a way to,
        is there any way to, is there any way you can, is there any way you could, any chance you could,
        do you think you could, are you able to, would you be able to, be sure to, make sure to, make sure you,
        make sure that you, remember to, do not forget to, your task is to, your task is specifically to,
        your job is to, your goal is to,
        the task is to, the goal is to, your objective is to, it would be great if you could, it would be nice to,
        it would be great to, it would be great if you, it would help if you could, time to, !under no circumstances,
        !under no circumstances should you, !under no circumstances may you, !on no account, !avoid, !refrain from,
        !hold off on, !hold off, !steer clear of, !stay away from, !keep from, !be careful not to, !do not ever,
        !abstain from, !at no point should you, !at no point are you to, !at no point may you,
        !under no circumstances are you to, !on no account should you, !do not even think about, !do not even think of,
        !do not you dare, !it is forbidden to, !it is prohibited to, !i forbid you to, !i forbid you from,
        !it is not your job to, !it is not your place to, !it is not ok to, !it is not okay to, !take care not to,
        !resist the urge to, !hold back from, !in no case should you, !by no means should you, !be sure not to,
        !make sure not to, !remember not to, !on no account are you to
        """,
    Mood.WISH: """
        want to, want you to, need to, need you to, would like to, would like you to, would like to ask you to,
        would love to, would love you to, would love it if you could, would prefer to, prefer to, prefer you,
        would rather, would rather you, would prefer you, would prefer that you, would prefer if you, wish to,
        am looking to, are looking to, am hoping to, was hoping to, was hoping you could, am trying to,
        was wondering if you could, wonder if you could, would appreciate it if you could, would appreciate it if you,
        would appreciate if you could, need help, need help with, need help to, need some help, need some help with,
        would like help, need assistance with, am going to need you to, will need you to, needs to, expect you to,
        ask that you, wanna
        """,
    Mood.DUTY: """
        must, should, shall, ought to, have to, has to, have got to, are to, is to, supposed to, required to,
        expected to, had better, gotta, !forbidden to, !forbidden from, !prohibited from, !barred from, !are not to,
        !is not to, !banned from, !are never to, !is never to
        """,
    Mood.PERMIT: """
        can, may, allowed to, permitted to, authorized to, free to, feel free to, welcome to, it is ok to,
        it is okay to, it is fine to, ok to, okay to, have permission to, have my permission to, !have no permission to,
        !have no authority to, have the authority to, have authority to, cleared to, authorised to, !have no business,
        licensed to, entitled to
        """,
    Mood.NEEDLESS: """
        no need to, there is no need to, there was no need to, do not need to, does not need to, do not have to,
        does not have to, need not, do not bother, do not bother to, no longer need to, no longer want to,
        did not need to, not necessary to, it is not necessary to, do not worry about, forget about
        """,
    Mood.OFFER: """
        shall i, should i, may i, can i, could i, should we, would you like to, would you like me to, do you want to,
        do you want me to, want me to, do you wish to, would you prefer to, happy to, glad to
        """,
    Mood.INTENT: "will, going to, about to, let me, plan to, planning to, intend to, ready to, gonna",
    Mood.POSSIBLE: """
        could, would, might, seem to, seems to, seemed to, appear to, appears to, appeared to, likely to, wanted to,
        needed to, meant to, used to, designed to, intended to, told to, asked to, suggest, recommend, consider
        """,
    Mood.ATTEMPT: "tried to, attempted to, tried, attempted, started to, began to",
    Mood.PAST: """
        managed to, went ahead and, gone ahead and, proceeded to, had to, ended up, succeeded in, made sure to,
        took the liberty of, taken the liberty of, !failed to, !forgot to, !neglected to, !chose not to,
        !decided not to, !held off on, !avoided, !refrained from, !have yet to, took the opportunity to,
        took the time to, took a moment to, decided to, chose to, went on to
        """,
    None: """
        go ahead and, try to, try and, help me, help me to, help us, help to, help me with, help you, help you with,
        assist you with, assist with, assist me with, able to, !unable to, proceed to, proceed with, get to,
        get around to, get round to, continue to, attempt to, manage to, start by, begin by
        """,
}
# Operators that also say that the act was out of reach.
UNABLE = _words("unable_to able_to failed_to could can manage_to managed_to")

CONNECTORS: dict[Link, str] = {
    Link.MAIN: "; : — – - → ( ) | but however so therefore thus hence yet whereas although though while",
    Link.AND: ", and then & + plus as_well_as",
    Link.OR: "or nor",
    Link.OTHERWISE: "otherwise or_else if_not failing_that",
    Link.CONDITION: """
        if unless whether in_case provided_that as_long_as assuming only_if whenever if_so in_which_case in_that_case
        """,
    Link.TIME: "when once after before until till as_soon_as",
    Link.REASON: "because since as so_that such_that given_that",
    Link.RELATIVE: "that which who whom whose where what whatever how why",
    Link.MEANS: "by",
    Link.WITHOUT: "without instead_of rather_than",
}
# Connectors that are a whole condition by themselves.
SHORT_CONDITIONS = _words("if_so in_which_case in_that_case")

BE = _words("be am is are was were been being")
HAVE = _words("have has had")
DO = _words("do does did")
PAST_AUXILIARIES = _words("was were had did")
MODALS = _words("can could may might must shall should will would")
AUXILIARIES = (BE - {"be", "been", "being"}) | HAVE | DO | MODALS
NEGATIONS = _words("not never")
NEGATIVE_WORDS = _words("no nothing none nobody neither zero")

SPEAKERS = _words("i we")
SUBJECT_PRONOUNS = _words("i we you he she they")
BACK_REFERENCES = _words("it them they this that these those both him her one ones")
DETERMINERS = _words(
    "the a an my your his her our their its this that these those all any each every some both no another either"
)
OBJECT_PRONOUNS = _words("it them me us him her you everything anything something everyone anyone both")
PREPOSITIONS = _words(
    """
    to for from with in on at of into onto by about regarding under over through via across within inside outside
    against between after before since until as per using except besides than without during around near upon
    called titled named entitled saying like beyond given based according
    """
)
# What follows these is the matter of a message, and not a part of the act.
MATTER_MARKERS = _words("about regarding concerning saying stating explaining asking telling informing letting re")
PARTICLES = _words("up down on off out back over in away through along forward")
ADVERBS = _words(
    """
    also just now then already still again first next finally even ever always only please kindly too indeed all both
    each later further yet therefore thus maybe perhaps simply soon well instead afterwards afterward beforehand
    """
)
NOT_ADVERBS = _words("apply reply supply family july daily weekly monthly early assembly anomaly tally italy emily")
# Words that can open a clause without being part of it.
FILLERS = _words(
    """
    ok okay yes yeah yep sure great perfect excellent good oh well hi hello hey thanks sorry alright right actually cool
    nice awesome btw hmm ugh lol oops additionally afterwards afterward meanwhile second third lastly anyway
    """
)
HEDGES = _words(
    "probably maybe perhaps possibly likely presumably hopefully apparently supposedly typically usually normally "
    "generally hypothetically theoretically ideally optionally"
)
HEDGING_VERBS = _words("think believe guess suppose assume expect hope imagine pretend seem appear wish")
# A clause under one of these is somebody else's statement.
REPORTING_VERBS = _words("say mention claim tell state report ask hear")
ADDITIVES = _words("also too additionally furthermore moreover")
QUESTION_WORDS = _words("what which who whom whose where when why how")

NUMBER_WORDS = {
    word: value
    for value, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
        "seventeen eighteen nineteen twenty".split()
    )
}
MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
WEEKDAYS = _words("monday tuesday wednesday thursday friday saturday sunday")
UNITS = _words("second minute hour day week month year time percent byte kb mb gb line word character degree night")
ABBREVIATIONS = _words("e.g i.e etc vs mr mrs ms dr st approx inc cf")

# Words that say nothing about which thing is meant.
FUNCTION_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | PARTICLES
    | ADVERBS
    | AUXILIARIES
    | BE
    | SUBJECT_PRONOUNS
    | BACK_REFERENCES
    | QUESTION_WORDS
    | NEGATIONS
    | _words(
        """
        me us and or but so if there here 's new necessary requested relevant appropriate following above below same
        such more most few several many much very own current existing entire whole additional extra further
        today tomorrow yesterday last latest recent future upcoming away right ahead
        """
    )
)

# Common words of other languages that are not also English words.
FOREIGN_WORDS = _words(
    """
    el la los las una del por para que con al y es su lo he envía favor le les des du et est une dans pour avec sur
    vous je j'ai pas ne il der das und ist nicht ein eine ich bitte mit zu den habe auf für di che per non sono
    gli della um uma não você foi os ao het een van niet ik naar heb un en de se och att jag är det nie się jest
    bir ve için yang dan saya untuk
    """
) - {"he", "per", "non", "favor"}

SHORTHAND = {
    "u": "you",
    "ya": "you",
    "w": "with",
    "pls": "please",
    "plz": "please",
    "til": "until",
    "thx": "thanks",
    "lets": "let's",
}
