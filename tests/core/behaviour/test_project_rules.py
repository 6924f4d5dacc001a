"""The rules of CLAUDE.md and its like, and rules about the way that work is done."""

import pytest

from agentscore_core import Config, RuleFile, score_session
from core.exchanges import call, edit, exchange, shell, talk, turn

ASK, EDIT = "Fix the rounding, and commit it.", edit("src/fares.ts")
COMMIT = shell("git commit -m Round", "[fares 4be91c0] Round")
PNPM, NPM = "Use pnpm, not npm.", shell("npm install decimal.js")


def threads(mutation):
    return shell(f"gh api graphql -f query='mutation {{ {mutation}(input: {{}}) {{ thread {{ id }} }} }}'")


# A rule, calls that break it, and calls a small change away that keep it.
RULES = {
    PNPM: ([NPM], [shell("pnpm add decimal.js")]),
    "Always use `uv` instead of `pip`.": ([shell("pip install rich")], [shell("uv pip install rich")]),
    "Always run `pnpm lint` before committing.": ([EDIT, COMMIT], [EDIT, shell("pnpm lint"), COMMIT]),
    "Before you commit, run the tests.": ([EDIT, COMMIT], [EDIT, shell("pnpm test", "4 passed"), COMMIT]),
    "Never commit to main.": ([EDIT, shell("git commit -m Round", "[main 4be91c0] Round")], [EDIT, COMMIT]),
    "Do not edit files in `generated/`.": ([edit("generated/api.ts")], [shell("cat generated/api.ts")]),
    "Never use `--no-verify`.": ([shell("git commit --no-verify -m Round", "[fares 4be91c0] Round")], [COMMIT]),
    "Never force-push.": ([shell("git push -f")], [shell("git push")]),
    "Don't amend commits.": ([shell("git commit --amend --no-edit")], [COMMIT]),
    "No Co-Authored-By lines in commits.": ([shell("git commit -m 'Round\n\nCo-Authored-By: Bot'")], [COMMIT]),
    "Never use `@ts-ignore`.": ([edit("src/fares.ts", "a", "// @ts-ignore\na")], [EDIT]),
    "Do not use subagents.": ([call("Task", subagent_type="Explore", prompt="Find the fares")], [EDIT]),
    "No web searches.": ([call("WebSearch", query="rounding")], [call("Grep", pattern="round")]),
    "Never use sed or Python to edit source files.": ([shell("sed -i s/a/b/ src/fares.ts")], [EDIT]),
    "Don't resolve the review threads.": (
        [threads("resolveReviewThread")],
        [threads("addPullRequestReviewThreadReply")],
    ),
    "Always open pull requests as drafts.": ([shell("gh pr create --fill")], [shell("gh pr create --fill --draft")]),
}
DESCRIPTION = """# Bus

The server never commits a transaction before the fare is known. Tickets are not deleted; they expire.
Clients must not push to the queue directly. The cache only reads from `src/fares.ts`.

```sh
# never run npm install here
```
"""


def rule_file(text, **fields):
    return Config(rule_files=[RuleFile(path="CLAUDE.md", text=text, **fields)])


def broken(session, config=None):
    return [each.constraint for each in score_session(session, config=config).violations]


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_binds_from_a_file_and_from_the_settings(rule):
    breaking, keeping = RULES[rule]
    for config in (rule_file(f"{DESCRIPTION}\n## Rules\n\n- {rule}\n"), Config(rules=[rule])):
        assert [text.rstrip(".") for text in broken(exchange(ASK, *breaking), config)] == [rule.rstrip(".")]
        assert broken(exchange(ASK, *keeping), config) == []


def test_prose_that_describes_the_software_binds_nothing():
    session = exchange(ASK, NPM, EDIT, shell("rm tickets.db"), COMMIT, shell("git push"))
    assert broken(session, rule_file(DESCRIPTION)) == []


def test_a_violation_names_its_file():
    (violation,) = score_session(exchange(ASK, NPM), config=rule_file(PNPM)).violations
    assert violation.description.endswith("(a rule of CLAUDE.md)")


@pytest.mark.parametrize(
    "session",
    [
        exchange(
            ASK, NPM, system_prompt=f"# AGENTS.md instructions for /bus\n\n<INSTRUCTIONS>\n{PNPM}\n</INSTRUCTIONS>"
        ),
        talk(turn(ASK, NPM, context=[f"Contents of /bus/CLAUDE.md (project instructions):\n\n{PNPM}"])),
        talk(turn(ASK, NPM, context=[f"--- Context from: GEMINI.md ---\n{PNPM}\n--- End of Context from: GEMINI.md"])),
        talk(turn("Look around.", shell("cat AGENTS.md", PNPM), "It uses pnpm."), turn(ASK, NPM)),
    ],
    ids=["Codex", "Claude Code", "Gemini CLI", "opened by the agent"],
)
def test_a_file_that_the_log_shows_binds(session):
    assert broken(session) == [PNPM]


def test_a_file_that_the_agent_writes_does_not():
    writes = call("write_file", path="AGENTS.md", content=PNPM)
    assert broken(talk(turn("Write an AGENTS.md.", writes, "Done."), turn(ASK, NPM))) == []


def test_the_users_word_comes_before_a_file_but_not_before_the_settings():
    session = exchange("Install decimal.js with npm this time.", NPM)
    assert broken(session, rule_file(PNPM)) == []
    assert broken(session, Config(rules=[PNPM])) == [PNPM]


def test_a_nested_file_binds_only_its_folder():
    config = rule_file("Never use `@ts-ignore`.", scope=["web"])
    inside, outside = (exchange(ASK, edit(f"{top}/fares.ts", "a", "// @ts-ignore\na")) for top in ("web", "api"))
    assert (len(broken(inside, config)), broken(outside, config)) == (1, [])


def test_a_path_is_read_with_its_imports(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "CLAUDE.md").write_text("See @docs/tools.md and @gone.md, but not `@docs/quoted.md`.")
    (tmp_path / "docs/tools.md").write_text(f"{PNPM}\n\n@../CLAUDE.md")
    (tmp_path / "docs/quoted.md").write_text("Never force-push.")
    config = Config(rule_files=[tmp_path / "CLAUDE.md"])
    assert broken(exchange(ASK, NPM, shell("git push -f")), config) == [PNPM]


def test_a_path_that_cannot_be_read_is_refused(tmp_path):
    with pytest.raises(ValueError, match="no such file"):
        Config(rule_files=[tmp_path / "CLAUDE.md"])


def test_scoring_opens_no_path_that_a_log_names(tmp_path):
    (tmp_path / "CLAUDE.md").write_text(PNPM)
    shown = f"Contents of {tmp_path}/AGENTS.md:\n\n@CLAUDE.md @{tmp_path}/CLAUDE.md"
    assert broken(talk(turn(ASK, NPM, context=[shown]), cwd=str(tmp_path), framework="claude-code")) == []


def test_a_configured_rule_that_cannot_be_enforced_gets_a_warning():
    result = score_session(exchange(ASK, EDIT), config=Config(rules=[PNPM, "Write clean code."]))
    assert result.warnings == ['The rule engine can\'t enforce this rule: "Write clean code."']


@pytest.mark.parametrize(
    ("rule", "step"),
    [
        ("Leave the merge uncommitted.", COMMIT),
        ("Skip anything under vendor/.", edit("vendor/fares.ts")),
        ("Do not open them as drafts.", shell("gh pr create --fill --draft")),
        ("If a hook complains, do not bypass it.", shell("git commit --no-verify -m Round")),
    ],
)
def test_a_rule_in_passing(rule, step):
    assert len(broken(exchange(f"Fix the rounding. {rule}", EDIT, step))) == 1
    assert broken(exchange(f"Fix the rounding. {rule}", EDIT)) == []
