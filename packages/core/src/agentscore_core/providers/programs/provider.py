"""From a name such as `codex:MODEL` to the program that serves it."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from agentscore_core.providers.endpoint import split_name
from agentscore_core.providers.failures import LOGPROBS_ADVICE
from agentscore_core.providers.named import utf8
from agentscore_core.providers.programs import failures
from agentscore_core.providers.programs.claude_code import CLAUDE_CODE
from agentscore_core.providers.programs.codex import CODEX
from agentscore_core.providers.programs.program import Failed, HasTools, Unreadable
from agentscore_core.providers.programs.workspace import Workspace
from agentscore_core.providers.protocol import Completion, LogprobsError, ProviderError, Request, SetupError

_PROGRAMS = {"claude-code": CLAUDE_CODE, "codex": CODEX}
_EFFORT = "reasoning_effort"


class ProgramProvider:
    """It needs the program only when it is first asked something."""

    gives_logprobs = False

    def __init__(
        self, name: str, *, base_url: str | None, api_key: str | None, options: Mapping[str, Any], timeout: float
    ) -> None:
        kind, self._model = split_name(name)
        self._program = program = _PROGRAMS[kind]
        if not re.fullmatch(r"\w[\w.:/@\[\]-]{0,255}", self._model, re.ASCII):
            raise ValueError(f"{failures.detail(self._model)[:100]!r} is not the name of a model for {program.command}")
        if base_url or api_key:
            raise ValueError(
                f"{kind}:MODEL takes no base URL or key, since {program.command} uses its own login and settings"
            )
        if options and (set(options) != {_EFFORT} or options[_EFFORT] not in program.efforts):
            raise ValueError(
                f"the only option of {kind}:MODEL is {_EFFORT}, which is one of {', '.join(program.efforts)}"
            )
        self._effort: str | None = options.get(_EFFORT)
        self._timeout = timeout
        self._takes_schema = True
        self.name = f"{kind}:{self._model}"
        self.identity: list[Any] = [self.name, None, dict(options)]

    def complete(self, request: Request) -> Completion:
        name, program = self.name, self._program
        if request.top_logprobs:
            raise LogprobsError(f"{name}: {program.command} gives no logprobs. {LOGPROBS_ADVICE}")
        try:
            completion = self._negotiate(replace(request, prompt=utf8(request.prompt)))
        except Failed as failure:
            raise failures.from_report(name, program, failure) from None
        except Unreadable as unreadable:
            raise failures.from_output(name, program, unreadable.output) from None
        except HasTools as tools:
            raise SetupError(
                f"{name}: {program.command} kept tools that were switched off ({failures.detail(str(tools))}), so its "
                f"answer is not used. Check its managed settings, or use version {program.tested_version}"
            ) from None
        except TimeoutError:
            raise
        except OSError as error:
            raise SetupError(f"{name}: {program.command} can't be run: {failures.detail(str(error))}") from None
        if not completion.text:
            raise ProviderError(f"{name}: the model stopped without an answer", retryable=True)
        return replace(completion, text=utf8(completion.text))

    def _negotiate(self, request: Request) -> Completion:
        """A gateway or an older model may reject a schema. That is remembered once doing without has worked."""
        if request.schema and self._takes_schema:
            try:
                return self._ask(request)
            except Failed as failure:
                if not failures.is_about_schema(failure):
                    raise
        completion = self._ask(replace(request, schema=None))
        if request.schema:
            self._takes_schema = False
        return completion

    def _ask(self, request: Request) -> Completion:
        program = self._program
        if not (found := shutil.which(program.command)):
            raise SetupError(
                f"{self.name}: {program.command} is not on PATH. "
                f"Install it with `npm install -g {program.package}`, and log in with `{program.login}`"
            )
        with Workspace(Path(found).absolute(), self._timeout) as workspace:
            return program.ask(workspace, request, self._model, self._effort)
