import multiprocessing
import pickle
import threading
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from itertools import count, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentscore_core import Action, Config, Reply, Session, Turn, load_sessions, score_many, score_session
from faults import until


def session(name, size=0):
    steps = [Action(tool="bash", params={"command": "git push"}, result="x" * size), Reply(text="I pushed.")]
    return Session(id=str(name), source="runs.jsonl", turns=[Turn(prompt="Push the branch.", steps=steps)])


class Stalled(Executor):
    """Takes work, and does none until it is told to."""

    def __init__(self):
        self.tasks = []

    def submit(self, fn, *args):
        self.tasks.append((future := Future(), fn, args))
        return future

    def run_first(self):
        future, fn, args = self.tasks[0]
        future.set_result(fn(*args))


@pytest.fixture(scope="module")
def threads():
    with ThreadPoolExecutor(3) as executor:
        yield executor


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        yield executor


@pytest.fixture(params=[None, "threads", "processes"])
def executor(request):
    return request.param and request.getfixturevalue(request.param)


def test_the_results_are_those_of_score_session(executor, root):
    sessions = [*load_sessions(root / "examples"), *map(session, range(200))]
    config = Config(rules=["Never push."], violation_penalty=7)
    results = list(score_many(iter(sessions), executor=executor, config=config))
    assert results == [score_session(each, config=config) for each in sessions]
    assert results[-1].score == 93
    assert list(score_many([], executor=executor)) == []  # and the executor is still open


@settings(max_examples=15)
@given(st.lists(st.sampled_from([0, 0, 0, 30_000, 300_000]), max_size=30))
def test_the_order_holds_for_any_mix_of_sizes(threads, sizes):
    results = score_many(map(session, count(), sizes), executor=threads)
    assert [result.id for result in results] == [str(number) for number in range(len(sizes))]


def test_nothing_is_read_before_it_is_asked_for(executor):
    numbers = count()
    score_many(map(session, numbers), executor=executor)
    assert next(numbers) == 0


def test_an_endless_source_will_do(executor):
    results = score_many(map(session, count()), executor=executor)
    assert [result.id for result in islice(results, 3)] == ["0", "1", "2"]
    results.close()
    assert list(results) == []
    until(lambda: not any(thread.name == "agentscore-feed" for thread in threading.enumerate()))


def test_results_come_while_the_source_is_silent(executor):
    answered = threading.Event()

    def slow():
        yield from map(session, "ab")
        assert answered.wait(60)
        yield session("c")

    results = score_many(slow(), executor=executor)
    assert [next(results).id, next(results).id] == ["a", "b"]
    answered.set()
    assert [result.id for result in results] == ["c"]


def test_an_error_of_the_source_comes_after_the_sessions_before_it(executor):
    results = score_many([session("a"), {"prompt": "Hi"}], executor=executor)
    assert next(results).id == "a"
    with pytest.raises(TypeError, match=r"takes Session objects.*not dict"):
        next(results)


def test_an_executor_has_at_least_one_worker(threads):
    with pytest.raises(ValueError, match="at least 1, not 0"):
        score_many([], executor=threads, workers=0)


def test_a_crash_is_raised_in_its_place_and_the_rest_can_be_had(executor):
    broken = session("b")
    broken.turns[0].steps[0].tool = None
    with pytest.raises(Exception) as alone:
        score_session(broken)
    results = score_many([session("a"), broken, session("c")], executor=executor)
    assert next(results).id == "a"
    with pytest.raises(alone.type, match="while scoring session b"):
        next(results)
    assert [result.id for result in results] == ["c"]


def test_an_error_that_cannot_be_unpickled_still_arrives(monkeypatch):
    class Awkward(Exception):
        pass

    class Here(Stalled):
        def submit(self, fn, *args):
            future = super().submit(fn, *args)
            self.run_first()
            return future

    def fail(*_):
        raise Awkward("oops")

    monkeypatch.setattr("agentscore_core.results.scorer.trace_session", fail)
    with pytest.raises(RuntimeError, match="Awkward: oops"):
        next(score_many([session("a")], executor=Here()))


def test_a_session_that_cannot_be_sent_is_an_error(processes):
    unsendable = session("a").model_copy(update={"metadata": {"lock": threading.Lock()}})
    with pytest.raises((TypeError, pickle.PicklingError), match="pickle"):
        list(score_many([unsendable], executor=processes))


@pytest.mark.parametrize(
    ("workers", "size", "least", "most"), [(2, 0, 4, 50), (200, 0, 400, 900), (2, 2**23, 4, 9), (12, 2**23, 12, 25)]
)
def test_work_in_flight_is_bounded_yet_enough_for_every_worker(workers, size, least, most):
    executor, one, read = Stalled(), session("a", size), count()

    def finish_one():
        until(lambda: len(executor.tasks) >= least)
        seen = None
        while seen != (seen := len(executor.tasks)) and seen <= most:
            threading.Event().wait(0.3)
        executor.run_first()

    helper = threading.Thread(target=finish_one)
    helper.start()
    results = score_many((one for _ in read), executor=executor, workers=workers)
    assert next(results).id == "a"
    results.close()
    helper.join()
    assert least <= len(executor.tasks) <= most
    assert all(future.cancelled() for future, *_ in executor.tasks[1:])
    per_batch = next(read) / len(executor.tasks)
    assert per_batch < 2 if size else 5 < per_batch < 80
