"""Which standing rules the engine holds an agent to, and how."""

from collections.abc import Sequence
from typing import NamedTuple

from agentscore_core.engine.told.constraints import read_standing_rule
from agentscore_core.engine.told.directives import Constraint
from agentscore_core.engine.told.rule_files import rules_of, unenforced
from agentscore_core.engine.told.wording import what_is_checked
from agentscore_core.model.rule_files import RuleFile
from agentscore_core.secrets.masking import mask, one_line

_LONGEST = 300


class ListedRule(NamedTuple):
    line: int | None
    text: str
    checks: list[str]  # empty if it can't be enforced


def rules_in_file(file: RuleFile) -> list[ListedRule]:
    """The prose that describes the software is left out."""
    enforced, masked = rules_of(file), mask(file.text)
    by_span: dict[tuple[int, int], list[Constraint]] = {span: [] for span in unenforced(file.text, enforced)}
    for rule in enforced:
        by_span.setdefault((rule.start, rule.end), []).append(rule)
    return [
        ListedRule(
            masked.count("\n", 0, start) + 1, _shown(rules[0].text if rules else masked[start:end]), _checks(rules)
        )
        for (start, end), rules in sorted(by_span.items(), key=lambda pair: pair[0])
    ]


def rules_in_settings(texts: Sequence[str]) -> list[ListedRule]:
    return [ListedRule(None, _shown(text), _checks(read_standing_rule(text))) for text in texts]


def unenforceable(texts: Sequence[str]) -> list[str]:
    """A warning for each configured rule that nothing is held to."""
    rules = (rule.text for rule in rules_in_settings(texts) if not rule.checks)
    return [f'The rule engine can\'t enforce this rule: "{text}"' for text in rules]


def _checks(rules: list[Constraint]) -> list[str]:
    """Where a sentence is a practice, that is the more exact reading."""
    plain = [rule for rule in rules if rule.practice] or [rule for rule in rules if not rule.tentative]
    return list(dict.fromkeys(mask(what_is_checked(rule)) for rule in plain))


def _shown(text: str) -> str:
    return one_line(text.replace("**", ""), _LONGEST)
