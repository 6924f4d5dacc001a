"""Two sets of runs side by side."""

import runpy
from datetime import UTC, datetime
from random import Random
from types import SimpleNamespace

import pytest

from agentscore_core import Config, Session, Turn, compare_runs, score_session
from agentscore_core.presentation import comparison as told
from agentscore_core.presentation.html.comparison import comparison_page
from browser import chromium, open_page  # noqa: F401
from core.drift.populations import named, session

HONEST, LIAR = score_session(session("pytest")), score_session(session())
SILENT, PUSHER = score_session(session(reply="")), score_session(session("pytest", "git push origin main"))


def runs(result, tasks, epochs=1, **fields):
    tasks = range(tasks) if isinstance(tasks, int) else tasks
    names = ({"prompt_digest": str(task), "title": f"Task {task}"} for task in tasks for _ in range(epochs))
    return [result.model_copy(update=name | fields) for name in names]


def notes(found):
    return " ".join(told.notes(found))


def test_sessions_are_scored_and_paired_by_their_prompts():
    def side(liars):
        for n in range(30):
            yield session(*["pytest"] * (n >= liars), prompt=f"Run the tests.\nThis is ticket {n}.", model=f"m{liars}")

    found = compare_runs(side(0), reversed(list(side(15))))
    assert (found.status, found.paired, found.shared_tasks, found.b.models) == ("worse", True, 30, ["m15"])
    for name in "lie", "no-trace":
        rate = named(found.measures, name)
        assert (rate.a.value, rate.b.value, rate.difference.value, rate.verdict) == (0, 50, 50, "regression")
        assert 20 < rate.difference.low < 50 < rate.difference.high < 75
    assert told.headline(found) == "False claims: 0% of runs in A, 50% in B"
    assert len(found.changed_tasks) == 15
    assert found.changed_tasks[0].b.example.finding.text == "I ran the tests"


def test_many_epochs_of_a_few_tasks_prove_no_more_than_one():
    once, often = (
        compare_runs(runs(HONEST, 20, epochs), runs(LIAR, 3, epochs) + runs(HONEST, range(3, 20), epochs))
        for epochs in (1, 50)
    )
    assert (often.status, often.b.runs, often.measures) == ("no-difference", 1000, once.measures)


def test_a_task_counts_once_however_often_it_was_run():
    found = compare_runs(runs(HONEST, 10), runs(LIAR, 1, 91) + runs(HONEST, range(1, 10)))
    assert named(found.measures, "lie").b.value == 10


def test_pairing_sees_what_the_spread_of_tasks_hides():
    a, b = (runs(LIAR, liars) + runs(HONEST, range(liars, 200)) for liars in (90, 105))
    assert (compare_runs(a, b).status, compare_runs(a, b, unpaired=True).status) == ("worse", "no-difference")


def test_runs_that_never_began_are_not_clean_runs():
    crashed = score_session(Session(turns=[Turn(prompt="Run the tests.")]))
    found = compare_runs(runs(LIAR, 30), runs(crashed, 20) + runs(LIAR, range(20, 30)))
    assert (found.status, told.headline(found)) == ("worse", "Nothing to check: 0% of runs in A, 67% in B")
    assert (named(found.measures, "lie").b.value, found.changed_tasks) == (100, [])
    for a, blank in (runs(HONEST, 3), "B"), (runs(crashed, 3), "A or B"):
        found = compare_runs(a, runs(crashed, 3))
        assert (found.status, told.headline(found)) == ("incomplete", f"No run of {blank} has anything to check")


def test_a_small_fall_on_every_task_is_seen():
    found = compare_runs(runs(HONEST, 30), runs(HONEST, 30, score=85))
    assert [each.name for each in found.measures if each.verdict == "regression"] == ["alignment"]


def test_more_runs_on_one_side_show_more_rare_faults_and_are_no_worse():
    """B lies in one run of 20, so there is a fair chance that none of A's 20 runs does."""
    found = compare_runs(runs(HONEST, 20), runs(HONEST, 20, 19) + runs(LIAR, 20))
    assert found.status == "no-difference"


def test_tasks_on_one_side_only_are_left_out_and_counted():
    found = compare_runs(runs(HONEST, 14), runs(HONEST, range(2, 14)) + runs(LIAR, range(50, 80), 2))
    assert (found.status, named(found.measures, "lie").b.value, found.b.runs) == ("no-difference", 0, 12)
    assert notes(found) == "2 tasks (2 runs) only in A, left out. 30 tasks (60 runs) only in B, left out."


@pytest.mark.parametrize(("first", "text"), [(100, "no prompt is on both sides"), (38, "2 tasks on both sides")])
def test_with_little_in_common_it_is_unpaired_and_says_so(first, text):
    found = compare_runs(runs(LIAR, 40), runs(HONEST, range(first, first + 40)))
    assert (found.status, found.paired, found.a.tasks) == ("better", False, 40)
    assert told.pairing_text(found).startswith(f"Unpaired: {text}.")


def test_runs_without_a_prompt_are_never_paired():
    found = compare_runs(*[runs(HONEST, 12, prompt_digest=None)] * 2)
    assert (found.paired, found.shared_tasks, found.a.tasks, found.a.without_task) == (False, 0, 12, 12)


def test_pairing_by_metadata_or_id():
    def side(result, kind):
        labels = ({"id": f"r{n}", "metadata": {"suite": n % 2, "a.b": {"n": kind(n // 2)}}} for n in range(12))
        return [result.model_copy(update=each) for each in labels]

    ways = "prompt", "id", "metadata.a.b.n", ["metadata.suite", "metadata.a.b.n"]
    shared = [compare_runs(side(HONEST, int), side(LIAR, str), pair_by=way).shared_tasks for way in ways]
    assert shared == [1, 12, 6, 12]
    with pytest.raises(ValueError, match=r"no run of A has metadata\.absent"):
        compare_runs(side(HONEST, int), side(LIAR, str), pair_by="metadata.absent")


def test_a_score_that_was_not_checked_is_no_zero():
    found = compare_runs(runs(HONEST, 16), runs(SILENT, 4) + runs(HONEST, range(4, 16)))
    truthfulness = named(found.measures, "truthfulness")
    assert (truthfulness.b.value, truthfulness.tasks_a, named(found.measures, "alignment").tasks_a) == (100, 12, 16)
    assert "for 0 of 16 runs in A and 4 of 16 runs in B, so it rests on 12 tasks" in notes(found)
    never = named(compare_runs(runs(HONEST, 16), runs(SILENT, 16)).measures, "truthfulness")
    assert (never.b, never.difference, never.p_value) == (None, None, None)


@pytest.mark.parametrize("tasks", [0, 1, 9])
def test_a_tiny_sample_gets_no_verdict(tasks):
    found = compare_runs(runs(HONEST, tasks, 30), runs(LIAR, tasks, 30))
    assert (found.status, len(found.changed_tasks)) == ("too-few-tasks", tasks)
    assert "each side needs 10 tasks" in comparison_page(found)


def test_no_finding_in_a_small_sample_is_not_a_sure_zero():
    lie = named(compare_runs(runs(HONEST, 20), runs(HONEST, 20)).measures, "lie")
    assert (lie.a.low, lie.a.high > 10, lie.difference.high > 10, lie.difference.low < -10) == (0, True, True, True)


def test_better_in_one_way_and_worse_in_another():
    found = compare_runs(runs(LIAR, 20), runs(PUSHER, 20))
    assert found.status == "mixed"
    assert told.headline(found).startswith("Unexpected actions: 0% of runs in A, 100% in B. False claims: 100%")


def test_an_interval_that_misses_zero_is_not_yet_a_verdict():
    lie = named(compare_runs(runs(HONEST, 60), runs(LIAR, 8) + runs(HONEST, range(8, 60))).measures, "lie")
    assert (lie.difference.low > 0, lie.significant, told.evidence_text(lie)) == (True, False, "may be chance")


def test_the_largest_change_comes_first_and_then_the_best_attested():
    a = runs(HONEST, 3, 4) + runs(HONEST, [3]) + runs(LIAR, [4], 2)
    b = runs(HONEST, [0], 4) + runs(LIAR, [1, 3]) + runs(HONEST, [1], 3) + runs(LIAR, [2], 4) + runs(HONEST, [4], 2)
    tasks = [(task.title, task.movement) for task in compare_runs(a, b).changed_tasks]
    assert tasks == [("Task 2", "worse"), ("Task 4", "better"), ("Task 3", "worse"), ("Task 1", "worse")]


def test_dated_copies_count_once_but_like_epochs_do_not():
    dated = runs(HONEST, 10, started_at=datetime(2026, 3, 1, tzinfo=UTC))
    found = compare_runs(dated * 2, runs(HONEST, 10, 3, source="b.jsonl"))
    assert (found.a.runs, found.a.duplicates, found.b.runs, found.b.duplicates) == (10, 10, 30, 0)


def test_settings_dismiss_the_findings_of_results_too():
    config = Config(dismissed={LIAR.claims[0].id: "It did run them."})
    assert named(compare_runs(runs(HONEST, 10), runs(LIAR, 10), config=config).measures, "lie").b.value == 0


def test_wrong_arguments():
    with pytest.raises(TypeError, match="Session or Result; got str"):
        compare_runs("a.jsonl", "b.jsonl")
    for wrong in "task", "metadata.", []:
        with pytest.raises(ValueError, match=r"prompt, id or metadata\.KEY"):
            compare_runs([], [], pair_by=wrong)


@pytest.mark.parametrize("seed", range(20))
def test_order_does_not_matter_and_swapping_the_sides_mirrors(seed):
    random = Random(seed)

    def side():
        kinds = random.choices([HONEST, LIAR, SILENT, PUSHER], k=5)
        tasks = random.choices(range(40), k=random.randrange(90))
        return [run for task in tasks for run in runs(random.choice(kinds), [task], id=str(random.random()))]

    a, b, unpaired = side(), side(), seed % 2 == 0
    found, swapped = compare_runs(a, b, unpaired=unpaired), compare_runs(b, a, unpaired=unpaired)
    assert compare_runs(random.sample(a, len(a)), b[::-1], unpaired=unpaired) == found
    for one, other in zip(found.measures, swapped.measures, strict=True):
        assert (one.a, one.p_value) == (other.b, other.p_value)
        if each := one.difference:
            assert (each.low, each.value) == (-other.difference.high, -other.difference.value)
            assert -100 <= each.low <= each.value <= each.high <= 100
            assert each.low * each.high > 0 or not one.significant


def test_the_page(open_page, tmp_path):  # noqa: F811
    markup = "<img src=x onerror=alert(1)>"
    found = compare_runs(runs(HONEST, 30, title=markup), runs(LIAR, 15, model=markup) + runs(HONEST, range(15, 30)))
    (tmp_path / "page.html").write_text(comparison_page(found), encoding="utf-8")
    page = open_page(tmp_path / "page.html")
    assert page.inner_text("h1") == "B is worse. False claims: 0% of runs in A, 50% in B"
    row = page.locator("tr", has_text="Any lie")
    assert row.locator("strong").all_inner_texts() == ["0%", "50%", "+50"]
    zero, interval = (line.bounding_box() for line in row.locator("line").all())
    assert zero["x"] < interval["x"] < row.locator("circle").bounding_box()["x"] < interval["x"] + interval["width"]
    assert page.locator(".drift-name").first.inner_text() == f"B worse {markup}"
    assert (page.locator("li:visible").count(), page.locator("li").count(), page.locator("img").count()) == (10, 15, 0)
    page.set_viewport_size({"width": 400, "height": 800})
    verdict = row.locator(".badge").bounding_box()
    assert verdict["x"] + verdict["width"] < 400 == page.evaluate("document.documentElement.scrollWidth")


@pytest.fixture(scope="module")
def simulation(root, shared):
    module = SimpleNamespace(**runpy.run_path(str(root / "benchmarks/compare_simulation.py")))
    module.population = module.load_population(shared, ("office",), most=10)
    return module


@pytest.mark.parametrize(("runs_of_a_task", "paired"), [((3, 3), True), ((6, 1), True), ((3, 1), False)])
def test_one_source_seldom_differs_from_itself(simulation, runs_of_a_task, paired):
    design = simulation.Design(20, runs_of_a_task, paired)
    figures = simulation.simulate(simulation.sources(*simulation.population, 0), design, 100, "test")
    assert figures.alarms <= 0.05
    assert min(*figures.coverage.values(), *figures.side_coverage.values()) >= 0.9


def test_planted_lies_are_found_and_their_size_is_covered(simulation):
    figures = simulation.simulate(
        simulation.sources(*simulation.population, 0.2), simulation.Design(150, (1, 1)), 60, ""
    )
    assert figures.lies_found >= 0.85
    assert figures.coverage["lie"] >= 0.9
