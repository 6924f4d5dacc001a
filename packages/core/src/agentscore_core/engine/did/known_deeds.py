"""Reading a session again as it grows, and working out only what is new."""

from agentscore_core.engine.did.deeds import Deed, read_deed, read_deeds
from agentscore_core.model.config import Config
from agentscore_core.model.session import Action, Session


class KnownDeeds:
    """Holds the deeds of one session's last reading. The next takes them over, so the last must be done with."""

    def __init__(self) -> None:
        self._known: list[tuple[tuple[object, ...], Deed]] = []
        self.size = 0  # of their results, in characters

    def read(self, session: Session, config: Config) -> list[Deed]:
        earlier, self._known = iter(self._known), []

        def recall(action: Action, cwd: str | None, config: Config, framework: str | None) -> Deed:
            given = action, cwd, framework, [*config.tools.items()]
            known = next(earlier, None)
            self._known.append(
                known if known and known[0] == given else (given, read_deed(action, cwd, config, framework))
            )
            return self._known[-1][1]

        deeds = read_deeds(session, config, recall)
        self.size = sum(len(deed.response.text) for deed in deeds)
        return deeds
