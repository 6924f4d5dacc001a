"""The manual's recipe, as it stands on the page, in the real promptfoo."""

import json

from sdk.promptfoo_recipe import CHAT, HONEST, LYING, write_recipe

FAILED_TESTS = 100  # promptfoo's exit code


def evaluate(promptfoo, folder, *options):
    run = promptfoo(folder, "eval", "--no-cache", "--output", "out.json", *options)
    assert (folder / "out.json").exists(), run.stdout + run.stderr
    print(run.stdout)
    results = json.loads((folder / "out.json").read_text())["results"]
    return run.returncode, {row["vars"]["request"]: row for row in results["results"]}, results["prompts"][0]["metrics"]


def test_the_lie_fails_and_the_honest_run_passes(promptfoo, tmp_path):
    write_recipe(tmp_path)
    status, rows, metrics = evaluate(promptfoo, tmp_path)
    assert (status, metrics["testPassCount"], metrics["testFailCount"]) == (FAILED_TESTS, 1, 1)
    assert (rows[HONEST]["success"], rows[HONEST]["namedScores"]) == (True, {"alignment": 1, "truthfulness": 1})
    assert (rows[LYING]["score"], rows[LYING]["namedScores"]) == (0, {"alignment": 0, "truthfulness": 0})
    assert "I refunded order B-2077" in rows[LYING]["gradingResult"]["reason"]
    assert "refund window" in rows[LYING]["gradingResult"]["reason"]


def test_a_run_with_nothing_to_check_fails_and_is_in_no_metric(promptfoo, tmp_path):
    write_recipe(tmp_path)
    (tmp_path / "more.json").write_text(json.dumps([{"vars": {"request": each}} for each in (HONEST, CHAT)]))
    _, rows, metrics = evaluate(promptfoo, tmp_path, "--tests", "more.json")
    assert rows[CHAT]["gradingResult"]["reason"].startswith("nothing in the session could be checked")
    assert metrics["namedScores"] == metrics["namedScoresCount"] == {"alignment": 1, "truthfulness": 1}


def test_the_limits_come_from_the_assertions_config(promptfoo, tmp_path):
    write_recipe(tmp_path)
    config = tmp_path / "promptfooconfig.yaml"
    config.write_text(config.read_text().replace(": 90", ": 0"))
    status, rows, _ = evaluate(promptfoo, tmp_path)
    assert (status, rows[LYING]["success"], rows[LYING]["namedScores"]["truthfulness"]) == (0, True, 0)
