"""The rules of each file, and what each is checked as."""

from collections.abc import Mapping

from agentscore_cli.terminal.screen import Screen
from agentscore_core.presentation.wording import count
from agentscore_core.results.standing_rules import ListedRule

_INDENT = " " * 10


def show_rules(listed: Mapping[str, list[ListedRule]], screen: Screen) -> None:
    for name, rules in listed.items():
        enforced, others = [rule for rule in rules if rule.checks], [rule for rule in rules if not rule.checks]
        screen.line((name, "bold"), "" if rules else "  has no rules")
        for heading, style, group in (("Enforced", "green", enforced), ("Can't be enforced", "yellow", others)):
            if group:
                screen.line((f"  {heading}", style))
            for rule in group:
                screen.paragraph(rule.text, label=(f"    {rule.line or '':>4}  ", "dim"))
                if rule.checks:
                    screen.paragraph(("; ".join(rule.checks), "dim"), label=(f"{_INDENT}checked as: ", "dim"))
        screen.line()
    everything = [rule for rules in listed.values() for rule in rules]
    screen.line(f"{sum(bool(rule.checks) for rule in everything)} of {count(len(everything), 'rule')} enforced.")
