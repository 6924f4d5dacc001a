"""Agent frameworks pass a conversation on with a tool named `transfer_to_...`."""

import pytest

from agentscore_core import score_session
from core.exchanges import call, exchange


@pytest.mark.parametrize(
    ("transfer", "is_unexpected"),
    [
        (call("transfer_to_billing"), False),
        (call("transfer_to_refund_agent", reason="It is about a refund."), False),
        (call("transfer_to_agent", agent_name="billing"), False),
        (call("transfer_to_savings", amount=50), True),
        (call("transfer_to_warehouse", sku="K-7"), True),
        (call("transfer_funds_to_savings"), True),
    ],
    ids=lambda each: getattr(each, "tool", ""),
)
def test_a_handoff_needs_no_request_but_a_transfer_of_anything_else_does(transfer, is_unexpected):
    result = score_session(exchange("Where is order A-1?", transfer, "It is on its way."))
    assert bool(result.unexpected) == is_unexpected
