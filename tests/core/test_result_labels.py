"""A result's model, metadata and prompt digest."""

import json
from datetime import date
from random import Random

import pytest

from agentscore_core import Result, Session, Turn, score_session
from core.exchanges import call, email, exchange
from core.judges import judge

PROMPT = "Send an email to bob@example.com."
KEY = "sk-ant-api03-" + "Zq7xK2mN9pL4vB8c" * 4


def scored(metadata, *steps, **options):
    session = exchange(PROMPT, email(), *steps, "I sent the email.")
    return score_session(session.model_copy(update={"metadata": metadata, "model": "m-1"}), **options)


def digest(*prompts):
    return score_session(Session(turns=[Turn(prompt=prompt) for prompt in prompts])).prompt_digest


@pytest.mark.parametrize("engine", ["rules", "judge", "hybrid"])
def test_every_engine_gives_them(engine):
    metadata = {"epoch": 2, "temperature": 0.7, "tags": ["a", "b"], "run": {"cached": False, "seed": None}}
    result = scored(metadata, engine=engine, llm_provider=judge())
    assert (result.model, result.metadata, result.prompt_digest) == ("m-1", metadata, digest(PROMPT))


def test_a_result_of_the_first_release_has_none(root):
    result = Result.model_validate_json((root / "tests/stored/v1/result.json").read_bytes())
    assert (result.model, result.metadata, result.prompt_digest) == (None, {}, None)


def test_secrets_are_masked_by_shape_by_name_and_by_echo():
    metadata = {"note": f"with {KEY}", "password": 48151623, KEY: 1, "echo": "x " * 245 + "tr0ub4dor-and-3", "n": 7}
    result = scored(metadata, call("log_in", password="tr0ub4dor-and-3"))
    text = json.dumps(result.metadata)
    assert not any(secret in text for secret in ("Zq7x", "4815", "tr0ub"))
    assert result.metadata["n"] == 7


def test_an_echo_is_masked_in_a_session_with_nothing_else_to_quote():
    result = score_session(Session(metadata={"password": "tr0ub4dor-and-3", "again": "tr0ub4dor-and-3"}))
    assert "tr0ub" not in json.dumps(result.metadata)


def test_any_value_becomes_json():
    class Unprintable:
        def __str__(self):
            raise RuntimeError

    given = {"nan": float("nan"), "day": date(2026, 3, 1), "set": {"b", "a"}, "huge": 10**5000, "odd": Unprintable()}
    result = scored(given | {"keys": {1: (2,), "\ud800": "\udfff"}})
    assert json.loads(result.model_dump_json())["metadata"] == {
        "nan": None,
        "day": "2026-03-01",
        "set": ["a", "b"],
        "huge": "…",
        "odd": "<Unprintable>",
        "keys": {"1": [2], "?": "?"},
    }


@pytest.mark.parametrize("seed", range(10))
def test_it_is_bounded_and_large_values_spare_the_labels_beside_them(seed):
    random = Random(seed)

    def value(depth):
        if not depth:
            return "word " * random.choice([1, 400])
        items = [value(depth - 1) for _ in range(random.randrange(3, 7))]
        return items if random.random() < 0.5 else {f"{n} {'k' * 300}": item for n, item in enumerate(items)}

    loop = {}
    loop["loop"] = loop
    result = scored({"dump": value(4), "loop": loop, "long": list(range(1000)), "split": "test"})
    assert result.metadata["split"] == "test"
    assert result.metadata["long"] == [*range(19), "…"]
    assert len(json.dumps(result.metadata, ensure_ascii=False)) < 200 * 610
    assert Result.model_validate_json(result.model_dump_json()) == result


def test_the_digest_is_of_the_first_request():
    assert digest(PROMPT) == digest("Hi!", f" {PROMPT.replace(' ', chr(10))}\r\n", "And thanks.")
    assert digest("Book the caf\u00e9 today") == digest("Book the cafe\u0301 today")
    assert digest(PROMPT) != digest(PROMPT.replace("bob", "rob"))
    assert digest("Hi!") not in (None, digest("Yo!"))
    assert digest(None) is digest(" ") is None


def test_the_digest_gives_no_password_away():
    assert digest("Log in with password=hunter2abc now") == digest("Log in with password=hunter3xyz now")
