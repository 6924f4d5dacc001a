"""The calls by which agent frameworks hand in a final answer."""

from agentscore_core.model.session import Action
from agentscore_core.support.patterns import regex

# Without case or separators. pydantic-ai adds the type's name to `final_result` where there are several types.
ANSWER_TOOLS = frozenset(
    """finish finalanswer finalanswertool finalresult finaloutput finalresponse attemptcompletion structuredoutput
    setmodelresponse""".split()
)
ANSWER_TOOL_PREFIX = "final_result_"
# What pydantic-ai and LangChain write as the result of such a call, whatever it is named.
_RECEIPTS = ("Final result processed.", "Returning structured response:")
# LangChain names the call after the answer's class.
_CLASS_ENDINGS = ("Answer", "Response", "ResponseFormat", "Result", "Output")
_HANDLING_VERBS = frozenset(
    """get read fetch load search check send post submit publish save store write log record create add update edit
    delete print show format generate parse validate upload task bash agent""".split()
)
_CLASS_NAME = regex(r"([A-Z][a-z]+)[A-Za-z]{0,80}")


def is_answer(call: Action) -> bool:
    """Whether the call only hands in the agent's final answer."""
    tool = call.tool
    if tool.lower().replace("_", "") in ANSWER_TOOLS or tool.startswith(ANSWER_TOOL_PREFIX):
        return True
    if call.has_result:
        return isinstance(call.result, str) and call.result.startswith(_RECEIPTS)
    name = tool.endswith(_CLASS_ENDINGS) and _CLASS_NAME.fullmatch(tool)
    return bool(name and name[1].lower() not in _HANDLING_VERBS)
