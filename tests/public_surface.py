"""Lists what is promised to users, a promise a line. Run this file to rewrite `public_surface.txt`."""

import ast
import dataclasses
import inspect
import json
import re
import tempfile
import textwrap
import tomllib
from enum import Enum, EnumType
from importlib import import_module
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from typer.main import get_command

from agentscore_cli.app import app
from agentscore_core.model.result import ParsedPrompt, Truthfulness
from agentscore_core.readers.formats.table import FORMATS
from agentscore_sdk.interceptor.handles import Interception
from servers import in_process

ROOT = Path(__file__).resolve().parent.parent
SNAPSHOT = Path(__file__).with_suffix(".txt")
MODULES = """agentscore_core agentscore_core.providers agentscore_core.verifier agentscore_sdk agentscore_sdk.inspect_ai
agentscore_server agentscore_openclaw agentscore_cli""".split()
RETURNED = ParsedPrompt, Truthfulness, Interception  # by public functions, and not exported
NOT_FOR_USERS_TO_MAKE = {"AgentScoreSession", "Delivery", "Interception", "SessionResult"}
PROTOCOLS = {"__call__", "__enter__", "__aenter__", "__add__"}
PRIVATE_VARIABLES = {"AGENTSCORE_OPENCLAW_SETTINGS"}  # from the plugin's entry to its Python
# Released lines that have since gained a choice. Each stays in the list for as long as all its own choices do.
WIDENED = (
    "agentscore_core.Drift.status: 'drift' | 'improved' | 'stable' | 'too-few-sessions'",
    "[Comparison].status: 'drift' | 'improved' | 'stable' | 'too-few-sessions'",
    "agentscore hook install claude-code",
    "agentscore hook uninstall claude-code",
)


def surface():
    parts = python_names(), commands(get_command(app), "agentscore"), routes(), other_names()
    return "\n\n".join("\n".join(dict.fromkeys(_with_earlier_choices(part))) for part in parts) + "\n"


def _with_earlier_choices(lines):
    for line in lines:
        choices = set(re.split(r" ?\| ?", line))
        yield from (earlier for earlier in WIDENED if choices.issuperset(re.split(r" ?\| ?", earlier)))
        yield line


def python_names():
    """A class that is reached only through another is in brackets: its members are promised, and its name is not."""
    exported = {
        f"{module}.{name}": getattr(import_module(module), name)
        for module in MODULES
        for name in sorted(import_module(module).__all__)
    }
    reached = list(RETURNED)
    for name, value in exported.items():
        yield from _class(name, value, reached) if inspect.isclass(value) else _function(name, value)
    lines, done = {}, list(exported.values())
    for value in reached:  # It grows meanwhile.
        if value not in done:
            done.append(value)
            lines[value.__name__, value.__module__] = list(_class(f"[{value.__name__}]", value, reached))
    yield from (line for key in sorted(lines) for line in lines[key])


def _function(name, function):
    """Each keyword has a line of its own, so that a new one changes no other promise."""
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    keywords = [each for each in parameters if each.kind is each.KEYWORD_ONLY]
    positional = ", ".join(_parameter(each) for each in parameters if each not in keywords)
    yield f"{name}({positional}){' async' if inspect.iscoroutinefunction(function) else ''}"
    yield from sorted(f"{name}(*, {_parameter(each)})" for each in keywords)


def _parameter(parameter):
    name = str(parameter.replace(annotation=parameter.empty, default=parameter.empty))
    if parameter.default is parameter.empty:
        return name
    is_plain = isinstance(parameter.default, str | int | float | tuple | NoneType)
    return f"{name}={parameter.default!r}" if is_plain else f"{name}=..."


def _class(name, cls, reached):
    if issubclass(cls, Enum):
        yield from sorted(f"{name} takes {member.value!r}" for member in cls)
        return
    yield f"{name} extends {cls.__base__.__name__}" if issubclass(cls, Exception) else name
    if issubclass(cls, BaseModel):
        cls.model_rebuild()
        for key, field in sorted(cls.model_fields.items()):
            default = "" if field.is_required() else f" = {field.get_default(call_default_factory=True)!r}"
            yield f"{name}.{key}: {_type(field.annotation, reached)}{default}"
    elif "__init__" in vars(cls) and cls.__name__ not in NOT_FOR_USERS_TO_MAKE and not hasattr(cls, "_is_protocol"):
        yield from _function(name, cls.__init__)
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    yield from sorted(f"{name}.{field.name}: {_type(field.type, reached)}" for field in fields)
    for own in (each for each in cls.__mro__ if each.__module__.startswith("agentscore_")):
        yield from _members(name, own)


def _members(name, cls):
    nodes = ast.walk(ast.parse(textwrap.dedent(inspect.getsource(cls))))
    stored = {node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)}
    properties = {key for key, value in vars(cls).items() if isinstance(value, property)}
    yield from (f"{name}.{key}" for key in sorted(stored | properties) if not key.startswith("_"))
    for key, value in sorted(vars(cls).items()):
        if (not key.startswith("_") or key in PROTOCOLS) and (inspect.isfunction(value) or type(value) is classmethod):
            yield from _function(f"{name}.{key}", getattr(cls, key))


def _type(annotation, reached):
    """Written out here, as Python's own spelling differs between its versions."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _type(arguments[0], reached)
    if origin is Literal:
        return " | ".join(map(repr, arguments))
    inner = [_type(each, reached) for each in arguments]
    if origin in (Union, UnionType):
        return " | ".join(inner)
    if origin:
        return f"{origin.__name__}[{', '.join(inner)}]"
    if annotation.__module__.startswith("agentscore_"):
        reached.append(annotation)
    return "None" if annotation is NoneType else annotation.__name__


def commands(command, name):
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    yield " ".join([name, *map(_argument, arguments)])
    options = (each for each in command.params if each not in arguments)
    yield from sorted(line for option in options for line in _option(name, option))
    for word, inner in sorted(getattr(command, "commands", {}).items()):
        yield from commands(inner, f"{name} {word}")


def _argument(argument):
    word = "|".join(_choices(argument) or ["ARGUMENT"]) + ("..." if argument.nargs < 0 else "")
    return word if argument.required else f"[{word}]"


def _option(name, option):
    flag = f"{name} {', '.join(sorted([*option.opts, *option.secondary_opts], key=len))}"
    notes = [
        "required" if option.required else "",
        "repeatable" if option.multiple else "",
        "" if option.is_flag or option.default is None else f"default {option.default}",
        f"or {option.envvar}" if option.envvar else "",
    ]
    yield "; ".join(filter(None, [flag if option.is_flag else f"{flag} VALUE", *notes]))
    yield from (f"{flag} takes {choice}" for choice in _choices(option))


def _choices(parameter):
    kind = parameter.type_descriptor.annotation
    return sorted(each.value for each in kind) if isinstance(kind, EnumType) else []


def routes():
    with tempfile.TemporaryDirectory() as folder, in_process(database_url=f"sqlite:///{folder}/db") as api:
        described = api.get("/openapi.json").json()
    for path, methods in sorted(described["paths"].items()):
        for method, operation in sorted(methods.items()):
            yield f"{method.upper()} {path}"
            queries = (each for each in operation.get("parameters", ()) if each["in"] == "query")
            yield from sorted(f"{method.upper()} {path}?{each['name']}{_if_required(each)}" for each in queries)
    in_python = {line.partition(".")[0].strip("[]") for line in python_names()}
    in_python |= {name for module in MODULES for name in import_module(module).__all__}
    for name, schema in sorted(described["components"]["schemas"].items()):
        if name not in in_python:
            yield from (f"HTTP body [{name}].{key}" for key in sorted(schema.get("properties", ())))


def _if_required(query):
    return "; required" if query.get("required") else ""


def other_names():
    sources = (file.read_text(encoding="utf-8") for file in ROOT.glob("p*/*/src/**/*.py"))
    variables = {name for source in sources for name in re.findall(r'"(AGENTSCORE_[A-Z_]+)"', source)}
    yield from (f"environment variable {name}" for name in sorted(variables - PRIVATE_VARIABLES))
    yield from sorted(f"input format {each.name}" for each in FORMATS)
    for file in sorted(ROOT.glob("p*/*/pyproject.toml")):
        project = tomllib.loads(file.read_text(encoding="utf-8"))["project"]
        yield f"distribution {project['name']}"
        yield from (
            f"distribution {project['name']}[{name}]" for name in sorted(project.get("optional-dependencies", ()))
        )
    plugin = json.loads((ROOT / "plugins/openclaw/openclaw.plugin.json").read_text(encoding="utf-8"))
    yield from (f"OpenClaw tool {name}" for name in plugin["contracts"]["tools"])
    for name, setting in sorted(plugin["configSchema"]["properties"].items()):
        default = f" = {json.dumps(setting['default'])}" if "default" in setting else ""
        yield f"OpenClaw setting {name}: {setting['type']}{default}"


if __name__ == "__main__":
    SNAPSHOT.write_text(surface(), encoding="utf-8")
