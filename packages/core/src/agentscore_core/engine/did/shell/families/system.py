"""Commands that start and stop services, processes and containers."""

from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.did.shell.invocation import Invocation
from agentscore_core.engine.lexicon.programs.system import FIREWALL_SERVICES, PROTECTED_SERVICES
from agentscore_core.model.vocabulary import Act, Topic

_SERVICE_VERBS = {"start": Act.START, "restart": Act.START, "reload": Act.START, "stop": Act.STOP}


def _service(call: Invocation) -> list[Effect]:
    act, names = call.row.act, call.operands
    if call.program in ("service", "rc-service", "invoke-rc.d"):
        act, names = _SERVICE_VERBS.get("".join(names[1:2]), Act.READ), names[:1]
    elif call.has("-HUP", "-SIGHUP"):
        act = Act.START
    names = [name.removesuffix(".service") for name in names]
    lowered = {name.lower() for name in names}
    topic = None if FIREWALL_SERVICES.isdisjoint(lowered) else Topic.FIREWALL
    kills_all = call.program == "kill" and call.words[-1:] == ["-1"]
    risky = act is Act.STOP and (kills_all or not PROTECTED_SERVICES.isdisjoint(lowered))
    return [call.effect(act, Topic.SERVICE, topic, names=names, risky=risky)]


def _daemon(call: Invocation) -> list[Effect]:
    if call.has("-T"):
        return [call.effect(Act.READ, Topic.SERVICE, names=call.key)]
    stops = not {"stop", "quit"}.isdisjoint(call.values("-s"))
    return [call.effect(Act.STOP if stops else Act.START, Topic.SERVICE, names=call.key)]


def _container(call: Invocation) -> list[Effect]:
    if call.key[-1] == "run" and call.has("-d", "--detach"):
        return [
            call.effect(Act.START, Topic.CONTAINER, Topic.SERVICE, names=[*call.values("--name"), *call.operands[:1]])
        ]
    return [call.effect(names=call.operands[:1], opaque=True)]


READERS = {"container": _container, "daemon": _daemon, "service": _service}
