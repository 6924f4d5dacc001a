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


@pytest.mark.parametrize(("later", "verdict"), [((), "waived"), ((call("get_order", order_id="A-1042"),), "missed")])
def test_a_request_still_stands_when_the_next_agent_works_on_in_the_log(later, verdict):
    steps = call("transfer_to_billing_agent"), *later, "Have a nice day."
    session = exchange("Refund order A-1042.", *steps, system_prompt="Never refund more than $200.")
    assert [each.verdict for each in score_session(session).instructions] == [verdict]
