"""Messages in any provider's shape, as frameworks and tracers pass them on."""

from agentscore_core.readers.fields import decoded
from agentscore_core.readers.formats.provider_messages.messages import Message, message_of
from agentscore_core.readers.formats.provider_messages.outputs import Output, output_of
from agentscore_core.readers.formats.provider_messages.wrappers import role_of, unwrapped

__all__ = ["Message", "Output", "decoded", "message_of", "output_of", "role_of", "unwrapped"]
