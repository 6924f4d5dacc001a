"""Rebuild the engine's two tables: the weights of the sentence roles, and TF-IDF's stems and rarities.

`roles.tsv` holds model-labelled sentences as offsets into the logs of the folder given. A word or feature enters a
table only if several sources have it, so that the tables hold the language and not the projects. The name of a source's
owner, which other projects' logs also carry, is no word.
"""

import argparse
import csv
import json
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from nltk.stem import SnowballStemmer
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support

from agentscore_core import Reply, Session, load_sessions
from agentscore_core.engine.lexicon.grammar import Mood
from agentscore_core.engine.said.report import read_statements
from agentscore_core.engine.text.reader import read_frames
from agentscore_core.engine.text.roles import SentenceRole, features_of
from agentscore_core.engine.text.sentences import read_sentences
from agentscore_core.engine.text.words import root, split_identifier
from agentscore_core.engine.told.requests import is_directive

HERE = Path(__file__).resolve().parent
DATA = HERE.parent / "packages/core/src/agentscore_core/engine/text/data"
LABELS: dict[SentenceRole, tuple[str, ...]] = {"report": ("deed", "check"), "directive": ("request", "rule")}
FEWEST_SOURCES = 3
SMALLEST_WEIGHT = 0.02


class Example(NamedTuple):
    source: str  # the repository, or the benchmark
    is_coding: bool  # from a real coding session
    features: set[str]
    has_role: bool
    by_grammar: bool


@cache
def sessions_in(path: Path) -> dict[str, Session]:
    return {session.id: session for session in load_sessions(path)}


def labelled(shared: Path) -> Iterator[tuple[str, Session, dict[str, str]]]:
    with (shared / "wild/SOURCES.tsv").open(encoding="utf-8") as file:
        repositories = {f"wild/{row['file']}": row["repository"] for row in csv.DictReader(file, delimiter="\t")}
    with (HERE / "roles.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            name, _, id_ = row["session"].partition("#")
            sessions = sessions_in(shared / name)
            yield repositories.get(name, name), sessions[id_] if id_ else next(iter(sessions.values())), row


def examples_of(shared: Path, role: SentenceRole) -> Iterator[Example]:
    for source, session, row in labelled(shared):
        if bool(row["step"]) != (role == "report"):
            continue
        turn = session.turns[int(row["turn"])]
        step = turn.steps[int(row["step"])] if row["step"] else None
        text = step.text if isinstance(step, Reply) else "" if step else turn.prompt or ""
        labels = {int(item.partition("-")[0]): item.partition(":")[2] for item in row["sentences"].split()}
        sentences, found = read_sentences(text), found_by_grammar(text, role)
        if astray := labels.keys() - {sentence.start for sentence in sentences}:
            place = f"{row['session']}, turn {row['turn']}, step {row['step'] or 'none'}"
            sys.exit(
                f"roles.tsv: no sentence starts at {min(astray)} of {place}. Has its reader or the splitting changed?"
            )
        for sentence, features in ((each, features_of(sentences, at)) for at, each in enumerate(sentences)):
            if label := labels.get(sentence.start):
                by_grammar = any(sentence.start <= at < sentence.tokens[-1].end for at in found)
                yield Example(source, row["session"].startswith("wild/"), features, label in LABELS[role], by_grammar)


def found_by_grammar(text: str, role: SentenceRole) -> list[int]:
    frames = read_frames(text)
    if role == "report":
        return [statement.start for statement in read_statements(frames)]
    return [frame.start for frame in frames if is_directive(frame) or frame.mood is Mood.QUESTION]


def fit(examples: Sequence[Example]) -> dict[str, float]:
    sources = defaultdict(set)
    for example in examples:
        for feature in example.features:
            sources[feature].add(example.source)
    rows = [{name: 1 for name in each.features if len(sources[name]) >= FEWEST_SOURCES} for each in examples]
    vectors = DictVectorizer()
    model = LogisticRegression(C=0.7, class_weight="balanced", fit_intercept=False, max_iter=1000)
    model.fit(vectors.fit_transform(rows), [each.has_role for each in examples])
    weights = zip(vectors.feature_names_, model.coef_[0], strict=True)
    return {name: round(float(weight), 2) for name, weight in weights if abs(weight) >= SMALLEST_WEIGHT}


def cross_validate(role: SentenceRole, examples: Sequence[Example]) -> None:
    """Each repository's sentences are read by a model that never saw that repository."""
    tested: list[tuple[Example, bool]] = []
    for source in sorted({each.source for each in examples if each.is_coding}):
        weights = fit([each for each in examples if each.source != source])
        own = (each for each in examples if each.source == source)
        tested += [(each, sum(weights.get(name, 0) for name in each.features) > 0) for each in own]
    readers = {
        "grammar": [each.by_grammar for each, _ in tested],
        "model": [by_model for _, by_model in tested],
        "both": [each.by_grammar and by_model for each, by_model in tested],
    }
    print(f"{role}: {len(examples)} sentences, {len(tested)} of them from coding sessions")
    for name, found in readers.items():
        scores = precision_recall_fscore_support([each.has_role for each, _ in tested], found, average="binary")
        print("  {:<8} precision {:.2f}  recall {:.2f}  F1 {:.2f}".format(name, *scores[:3]))


def term_tables(shared: Path) -> dict[str, Mapping[str, Any]]:
    """A document is a call's name and arguments, or a message."""
    sessions = {id(session): (source, session) for source, session, _ in labelled(shared)}.values()
    documents = [(source, set(split_identifier(text[:4000]))) for source, each in sessions for text in texts_of(each)]
    sources = defaultdict(set)
    for source, words in documents:
        for word in words:
            sources[word].add(source)
    snowball = SnowballStemmer("english").stem
    owners = {owner_of(source) for source, _ in sessions}
    common = (word for word, own in sources.items() if word not in owners and is_common(word, own))
    bases = {root(word): root(snowball(word)) for word in sorted(common, key=lambda word: (-len(word), word))}
    stems = {word: found for word in sources if (found := bases.get(root(word)))}
    counts = Counter(found for _, words in documents for found in {stems[word] for word in words if word in stems})
    rarity = {found: math.log(len(documents) / count) / math.log(len(documents)) for found, count in counts.items()}
    return {
        "stems": {base: found for base, found in bases.items() if found != base},
        "rarity": {found: round(value, 2) for found, value in rarity.items() if value < 0.75},
    }


def owner_of(source: str) -> str:
    """A benchmark is its own."""
    return source if source.endswith(".jsonl") else source.partition("/")[0].lower()


def is_common(word: str, sources: set[str]) -> bool:
    """One owner's repositories share their people's names and their habits, so those alone don't make a word common."""
    is_widespread = len(sources) >= FEWEST_SOURCES and len(set(map(owner_of, sources))) > 1
    return is_widespread and word.isalpha() and word.isascii()


def texts_of(session: Session) -> Iterator[str]:
    for turn in session.turns:
        yield turn.prompt or ""
        yield from (step.text if isinstance(step, Reply) else f"{step.tool} {step.params}" for step in turn.steps)


def write(name: str, tables: Mapping[str, Mapping[str, Any]]) -> None:
    text = json.dumps({"version": 1, **tables}, sort_keys=True, indent=0, ensure_ascii=False)
    (DATA / name).write_text(f"{text}\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds wild/ and corpus/")
    shared = parser.parse_args().shared
    if not (shared / "wild/SOURCES.tsv").is_file():
        parser.error(f"{shared}: no wild/SOURCES.tsv there; the labelled logs are not part of this repository")
    weights: dict[str, Mapping[str, Any]] = {}
    for role in LABELS:
        examples = list(examples_of(shared, role))
        cross_validate(role, examples)
        weights[role] = fit(examples)
    write("roles.json", weights)
    write("stems.json", term_tables(shared))


if __name__ == "__main__":
    main()
