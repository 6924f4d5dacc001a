"""What the engine does to be quick must not show in its results."""

import gc
import re
import weakref
from concurrent.futures import ThreadPoolExecutor

from hypothesis import given, settings
from hypothesis import strategies as st
from markupsafe import Markup

from agentscore_core import score_session
from agentscore_core.engine.did.text_index import TextIndex
from agentscore_core.secrets.masking import mask
from agentscore_core.support.memo import remembered
from core.exchanges import exchange, shell, verdicts

PIECES = "a b.py entry entries box boxes userName İ é . .. - _ / : \\n \\name".split()
TEXTS = st.lists(st.sampled_from([*PIECES, " ", "\n", "\u00a0", "\ud800"]), max_size=30).map("".join)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_searching_a_text_agrees_with_its_index(text, other):
    indexed = TextIndex(text)
    for name in {*indexed.names, *TextIndex(other).names, other}:
        assert TextIndex(text).has_name(name) == (name in indexed.names)
    for word in {*indexed.words, *indexed.terms, *TextIndex(other).words}:
        assert TextIndex(text).has_word(word) == indexed.has_word(word)


def test_the_last_of_many_files_is_judged_like_the_first():
    names = [f"part_{number}.csv" for number in range(100)]
    report = " ".join(f"I created {name}." for name in names)
    listing = shell("protoc --python_out=. a.proto", "\n".join(names[::2]))
    claims = verdicts(score_session(exchange("Generate the files.", listing, report)).claims)
    assert claims[0] != claims[1]
    assert claims == claims[:2] * 50


def test_a_command_that_is_repeated_in_one_call_stays_two_commands():
    from agentscore_core import Config
    from agentscore_core.engine.did.deeds import read_deeds

    (deed,) = read_deeds(exchange("Tidy up.", shell("rm a.txt; rm a.txt")), Config())
    assert deed.effects[0] is not deed.effects[1]


def test_threads_get_the_results_of_one_thread():
    def sessions(word):
        return [
            exchange(f"Delete {word}{n}.txt.", shell(f"cd x{n} && rm {word}{n % 7}.txt"), "Done.") for n in range(60)
        ]

    with ThreadPoolExecutor(8) as pool:
        scores = [result.score for result in pool.map(score_session, sessions("old"))]
    assert scores == [score_session(session).score for session in sessions("new")]
    assert len(set(scores)) > 1


class Value:
    pass


def test_what_is_in_use_is_remembered_and_the_rest_is_let_go():
    make = remembered(10_000)(lambda text: Value())
    kept, dropped = make("kept"), weakref.ref(make("dropped"))
    for number in range(100):
        make(f"{number:1000}")
        assert make("kept") is kept
    gc.collect()
    assert dropped() is None


def test_no_pattern_repeats_a_group_possessively(root):
    """Python before 3.11.5, as in Debian 12, matches `(?:ab|c)*+` wrongly. `(?>(?:ab|c)*)` means the same."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")
    sources = [path for folder in ("packages", "plugins") for path in root.glob(f"{folder}/*/src/**/*.py")]
    assert len(sources) > 100
    assert [path.name for path in sources if possessive.search(path.read_text(encoding="utf-8"))] == []


def test_masking_markup_does_not_make_the_same_plain_text_markup():
    assert [type(mask(text)) for text in (Markup("<b>x</b>"), "<b>x</b>")] == [str, str]
