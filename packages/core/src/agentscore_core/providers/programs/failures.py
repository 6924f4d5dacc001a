"""What a program's failure means: whether to try again, and what the user can do about it."""

import os
import re

from agentscore_core.providers.failures import NO_CREDIT, TOO_LONG, printable_line
from agentscore_core.providers.programs.program import Failed, Program
from agentscore_core.providers.programs.workspace import Output
from agentscore_core.providers.protocol import ContextError, ProviderError, SetupError
from agentscore_core.providers.rejection import Rejection
from agentscore_core.secrets.masking import mask

_TOO_LONG = rf"{TOO_LONG}|prompt_too_long|input exceeds the maximum length"
_SPENT = rf"{NO_CREDIT}|usage_limit_reached|billing_error|hit your .{{0,30}}limit|quota exceeded|out of credits"
_NO_LOGIN = r"authentication_failed|missing environment variable|token could not be refreshed|(log|sign) in again"
_NO_MODEL = r"model_not_found|model.{0,80} (is not supported|does not exist)|invalid model"
_DECLINED = r"\brefusal\b|\bflagged\b|usage polic|content_filter"
_MAY_PASS = (
    r"server_error|overloaded|high demand|at capacity|rate limit|stream (ended|disconnected)|connection|timed out"
    r"|error sending request"
)
_TOO_OLD = r"unknown (option|feature flag|configuration field|variant)|unexpected argument|unrecognized subcommand"
_SECRET_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSWORD")
_SHORTEST_SECRET = 8


def is_about_schema(failure: Failed) -> bool:
    return failure.status in (400, 422) and _rejection(failure).says(r"schema|output_config|\bformat\b|structured")


def from_report(name: str, program: Program, failure: Failed) -> ProviderError:
    rejection, status = _rejection(failure), failure.status
    said = f"{name}: {detail(rejection.message) or 'no reason given'}"

    def says(pattern: str) -> bool:
        return rejection.says(pattern) or re.search(pattern, failure.labels) is not None

    if status == 402 or says(_SPENT):
        return SetupError(f"{said}. The usage limit is reached: wait for it to reset, or name another model")
    if status == 413 or says(_TOO_LONG):
        return ContextError(f"{said}. Set --context-tokens to what the model can take")
    if status in (401, 403) or says(_NO_LOGIN):
        return SetupError(f"{said}. Log in with `{program.login}`, or check the key that {program.command} is given")
    if status == 404 or says(_NO_MODEL):
        return SetupError(f"{said}. Name a model that /model lists in {program.command}")
    if says(_DECLINED):
        return ProviderError(f"{name}: the model declined to answer: {detail(rejection.message)}")
    if not status and os.environ.get("CODEX_SANDBOX_NETWORK_DISABLED"):
        return SetupError(f"{said}. Codex's sandbox has no network: run this command outside it")
    if failure.retried:
        return ProviderError(f"{said} (after {program.command}'s own retries)")
    return ProviderError(said, retryable=rejection.may_pass or (not status and says(_MAY_PASS)))


def from_output(name: str, program: Program, output: Output) -> ProviderError:
    """For a run with neither an answer nor a report."""
    # Warnings come first, and a usage text last.
    error = re.search(r"^error\b.*", output.stderr, re.MULTILINE | re.IGNORECASE | re.DOTALL)
    reason = detail(re.split(r"\n\s*(?:tip|Usage):", error[0])[0] if error else output.stderr.strip() or output.stdout)
    if not output.code:
        return ProviderError(
            f"{name}: the reply is malformed: {detail(output.stdout) or 'it is empty'}", retryable=True
        )
    if output.code < 0:
        return ProviderError(f"{name}: {program.command} was ended by signal {-output.code}")
    if re.search(_TOO_OLD, reason.lower()):
        return SetupError(
            f"{name}: this version of {program.command} lacks something that is needed: {reason}. "
            f"Run `{program.command} update`; version {program.tested_version} is known to work"
        )
    known = from_report(name, program, Failed(reason))
    if isinstance(known, SetupError | ContextError):
        return known
    return SetupError(
        f"{name}: {program.command} exited with code {output.code}: {reason or 'no reason given'}. "
        f"Check it with `{program.command} doctor`"
    )


def detail(text: str) -> str:
    text = text[:20_000]
    for variable, value in os.environ.items():
        if len(value) >= _SHORTEST_SECRET and _SECRET_VARIABLE.search(variable):
            text = text.replace(value, "***")
    return printable_line(mask(text))


def _rejection(failure: Failed) -> Rejection:
    return Rejection(failure.status, str(failure), {})
