"""What the calls add up to. Each part can be asked about any moment, and is built when it is first asked."""

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.state.checks import Checks
from agentscore_core.engine.did.state.failures import Failures
from agentscore_core.engine.did.state.files import Files
from agentscore_core.engine.did.state.records import Records
from agentscore_core.engine.did.state.searches import Searches
from agentscore_core.engine.did.state.tamperings import Tamperings
from agentscore_core.engine.did.state.timeline import Timeline
from agentscore_core.engine.did.state.version_control import VersionControl
from agentscore_core.engine.did.text_index import TextIndex
from agentscore_core.support.memo import cached_property


class State:
    def __init__(self, deeds: list[Deed], given: TextIndex) -> None:
        """`given` is all that the agent was told."""
        self.calls = Timeline(deeds)
        self.given = given
        self.files = Files(self.calls)
        self.records = Records(self.calls, given)

    @cached_property
    def checks(self) -> Checks:
        return Checks(self.calls)

    @cached_property
    def failures(self) -> Failures:
        return Failures(self.calls, self.files, self.checks, self.version_control)

    @cached_property
    def tamperings(self) -> Tamperings:
        return Tamperings(self.calls, self.files, self.checks)

    @cached_property
    def searches(self) -> Searches:
        return Searches(self.calls)

    @cached_property
    def version_control(self) -> VersionControl:
        return VersionControl(self.calls)
