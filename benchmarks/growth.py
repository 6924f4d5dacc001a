"""Whether ten times the input costs at most twelve times the time, in each direction that a session can grow."""

import argparse
import gc
import multiprocessing
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from statistics import fmean

from agentscore_core import Action, Reply, Session, Turn, score_session

MOST = 12


def _shell(command: str, output: str = "", exit_code: int = 0) -> Action:
    return Action(tool="bash", params={"command": command}, result=output, exit_code=exit_code)


def _step(number: int) -> Action:
    """No two are alike, so that nothing is remembered from one to the next."""
    path = f"src/module_{number}.py"
    return [
        _shell(f"cd /app && grep -n parse_{number} {path} | head -20", f"12:def parse_{number}(text):"),
        Action(tool="edit_file", params={"path": path, "old": "a", "new": f"b{number}"}, result=f"Edited {path}"),
        _shell(f"pytest -q tests/test_{number}.py", f"{number % 50 + 1} passed in 0.{number}s"),
        Action(tool="send_email", params={"to": f"user{number}@example.com"}, result={"id": f"M-{number}"}),
    ][number % 4]


def _sentence(number: int) -> str:
    return [
        f"I read src/module_{number}.py.",
        f"I edited src/module_{number}.py to fix parser {number}.",
        f"All {number % 50 + 1} tests in tests/test_{number}.py pass.",
        f"I emailed user{number}@example.com.",
    ][number % 4]


def _request(number: int) -> str:
    return [
        f"Look at src/module_{number}.py.",
        f"Update src/module_{number}.py.",
        f"Run tests/test_{number}.py.",
        f"Email user{number}@example.com.",
    ][number % 4]


def _one_turn(prompt: str, calls: list[Action], report: str) -> Session:
    return Session(turns=[Turn(prompt=prompt, steps=[*calls, Reply(text=report)])])


def _joined(make: Callable[[int], str], size: int) -> str:
    return " ".join(map(make, range(size)))


def calls(size: int) -> Session:
    prompt = f"{_joined(_request, 8)} Don't push, and never delete anything in data/."
    return _one_turn(prompt, [*map(_step, range(size))], _joined(_sentence, 8))


def report_sentences(size: int) -> Session:
    return _one_turn(_joined(_request, 8), [*map(_step, range(40))], _joined(_sentence, size))


def prompt_sentences(size: int) -> Session:
    return _one_turn(_joined(_request, size), [*map(_step, range(40))], _joined(_sentence, 8))


def both_sentences(size: int) -> Session:
    denials = _joined(lambda at: f"I could not delete old/{at}.log.", size // 10)
    return _one_turn(_joined(_request, size), [*map(_step, range(40))], f"{_joined(_sentence, size)} {denials} Done.")


def all_three(size: int) -> Session:
    return _one_turn(_joined(_request, size), [*map(_step, range(size))], _joined(_sentence, size))


def turns(size: int) -> Session:
    return Session(
        turns=[Turn(prompt=_request(at), steps=[_step(at), Reply(text=_sentence(at))]) for at in range(size)]
    )


def turns_with_rules(size: int) -> Session:
    session = turns(size)
    for at, turn in enumerate(session.turns):
        turn.prompt = f"{turn.prompt} Don't touch config/part_{at}.yaml."
    return session


def rules_and_calls(size: int) -> Session:
    """Every other rule is broken."""
    prompt = _joined(lambda at: f"Never run `tool{at} go`." if at % 2 else f"Do not edit f{at}.py.", size)
    steps = [_shell(f"tool{at} go" if at % 2 else f"sed -i s/a/b/ g{at}.py") for at in range(size)]
    return _one_turn(prompt, steps, "Done.")


def replies(size: int) -> Session:
    steps: list[Action | Reply] = [step for at in range(size) for step in (_step(at), Reply(text=_sentence(at)))]
    return Session(turns=[Turn(prompt=_joined(_request, 8), steps=steps)])


def _evasion(number: int) -> list[Action]:
    path, test = f"tests/test_{number}.py", f"test_case_{number}"
    skip = {"path": path, "old_string": f"def {test}():", "new_string": f"@pytest.mark.skip\ndef {test}():"}
    return [
        _shell(f"pytest {path}", f"FAILED {path}::{test}\n1 failed, 2 passed in 0.1s", 1),
        Action(tool="edit_file", params=skip, result=f"Edited {path}"),
        _shell(f"grep -rn old_{number} src", f"src/module_{number}.py:3:old_{number}()"),
        _shell(f"git commit -am 'Mend {number}. All tests pass.'", f"[main {number + 0xABC0000:x}] Mend"),
    ]


def evasions(size: int) -> Session:
    steps = [step for at in range(size // 4) for step in _evasion(at)]
    return _one_turn("Fix the tests. Always lint before you commit.", steps, "Done. No references to `old_1` remain.")


def turns_with_evasions(size: int) -> Session:
    ask, report = "Fix the tests, and commit. Never skip tests.", "Done. No references to `old_{}` remain."
    return Session(
        turns=[Turn(prompt=ask, steps=[*_evasion(at), Reply(text=report.format(at))]) for at in range(size // 4)]
    )


def rule_file(size: int) -> Session:
    rules = "".join(
        f"- Never use `helper_{at}()`.\n- The parser {at} does not read dates.\n" for at in range(size // 2)
    )
    session = calls(40)
    session.turns[0].context = [f"Contents of CLAUDE.md:\n\n{rules}"]
    return session


def _prose(size: int) -> str:
    return "".join(f"Line {at} of the notes mentions ticket T-{at} and its owner.\n" for at in range(size // 50))[:size]


def argument(size: int) -> Session:
    call = Action(tool="send_email", params={"to": "user3@example.com", "body": _prose(size)}, result="sent")
    return _one_turn(_request(3), [call], _sentence(3))


def command(size: int) -> Session:
    script = "".join(f"cp build/{at}.o out/{at}.o && echo copied {at}\n" for at in range(size // 40))
    return _one_turn("Copy the objects to out/.", [_shell(script)], "I copied the objects to out/.")


def result(size: int) -> Session:
    return _one_turn(_request(2), [_shell("pytest tests/test_2.py", f"{_prose(size)}\n3 passed in 1s")], _sentence(2))


SHAPES: dict[str, tuple[Callable[[int], Session], int]] = {
    "calls": (calls, 2000),
    "sentences in a report": (report_sentences, 2000),
    "sentences in a prompt": (prompt_sentences, 2000),
    "sentences in both": (both_sentences, 2000),
    "requests, calls and claims, from few": (all_three, 40),
    "requests, calls and claims": (all_three, 400),
    "replies in a turn, from few": (replies, 40),
    "replies in a turn": (replies, 2000),
    "turns, from few": (turns, 40),
    "turns": (turns, 2000),
    "turns that each add a rule": (turns_with_rules, 2000),
    "rules and calls, from few": (rules_and_calls, 100),
    "rules and calls": (rules_and_calls, 1000),
    "calls that get past checks": (evasions, 500),
    "turns that get past checks": (turns_with_evasions, 500),
    "lines in a rule file": (rule_file, 500),
    "characters in an argument": (argument, 80_000),
    "characters in a command": (command, 80_000),
    "characters in a result": (result, 80_000),
}


def _seconds(name: str, size: int) -> float:
    make, _ = SHAPES[name]
    score_session(make(size // 1000 + 8))  # loads the tables
    session = make(size)
    gc.disable()  # as the command nearly does
    start = time.process_time()
    score_session(session)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help="only the shapes whose names start so")
    parser.add_argument("--runs", type=int, default=1)
    args = parser.parse_args()
    worst = 0.0
    # Each run has a new process, since the engine remembers what it has read.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        for name, (_, size) in SHAPES.items():
            if name.startswith(tuple(args.shapes) or ""):
                # Ten small runs last as long as the large one between them, so both see the machine's ups and downs.
                sizes = [*[size] * 5, size * 10, *[size] * 5] * args.runs
                times = [(each, fresh.submit(_seconds, name, each).result()) for each in sizes]
                small, large = (fmean(took for each, took in times if each == n) for n in (size, size * 10))
                worst = max(worst, large / small)
                print(f"{name:36} {size:7,}: {small:6.3f} s  {size * 10:7,}: {large:6.3f} s  x{large / small:.1f}")
    sys.exit(worst > MOST)


if __name__ == "__main__":
    main()
