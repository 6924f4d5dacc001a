"""Whatever a log says, a message fits both services and is only text there."""

import json
import re
import unicodedata

from hypothesis import example, given
from hypothesis import strategies as st

from agentscore_server.alerts.chat import chat_fields
from server.receivers import Received, discord, slack

DASHBOARD = f"https://{'a' * 253}:65535"
URL = f"{DASHBOARD}/sessions/{'f' * 24}#s-f{'f' * 12}"
PIECES = [
    *"@everyone @here @channel <!channel> <!here|x> <@U123> <@&1> <!subteam^S1> <https://evil.example|x>".split(),
    *"[x](https://evil.example) ` `` ``` * ** || \\ & &lt; < > @ everyone 😀 x".split(),
    *"\n\r\0\x1b\u202e\u2066\u200b\u200d\u2028\ufe0f\ud800 ",
]
texts = st.builds(
    lambda parts, times: "".join(parts) * times, st.lists(st.sampled_from(PIECES)), st.sampled_from([1, 200])
)


def finding(text, agent):
    session = {"id": "f", "name": "n", "title": text, "startedAt": "2026-03-01T00:00:00Z", "selfReported": True}
    evidence = {"call": 1_234_567, "summary": text, "output": text}
    rest = {"kind": "lie", "title": "Contradicted claim", "url": URL, "agent": {"displayName": agent}}
    return {"sentence": text, "reason": text, "evidence": evidence, "session": session} | rest


@given(texts, st.sampled_from([1, 9]))
@example("x" * 5000, 1)
@example("😀" * 5000, 1)
@example("&" * 5000, 9)
@example("`\u200d`\u200d` @everyone", 1)
def test_log_text_stays_text(text, number):
    fields = chat_fields([finding(text, f"{place}{text}") for place in range(number)], DASHBOARD)
    sent = Received("/", {"content-type": "application/json"}, json.dumps(fields).encode(), 0)
    assert (slack(sent)[0], discord(sent)[0]) == (200, 204)
    assert fields["allowed_mentions"] == {"parse": []} and fields["flags"] == 4
    assert fields["blocks"][0]["text"] == {"type": "mrkdwn", "text": fields["text"], "verbatim": True}
    assert not (fields["unfurl_links"] or fields["unfurl_media"])
    for message in fields["text"], fields["content"]:
        head, block, link = re.sub("[\u200d\ufe0f]", "", message).split("```")
        assert re.fullmatch(r"\*+[\w ]+\*+( by `[^`\n]+` \(self-reported\)|[\w ,-]+)\n", head)
        assert all(
            re.match(r"(said|but|call \d+|output|session|started|\d+)  ", each) for each in block.split("\n")[1:-1]
        )
        assert link in (f"\n<{URL}>", f"\n<{DASHBOARD}/findings>")
        assert not re.search("@everyone|@here|<@", message)
        assert {each for each in message if unicodedata.category(each) in ("Cc", "Cf", "Zl")} <= {"\n", "\u200d"}
    assert not re.search("[<>]|&(?!amp;|lt;|gt;)", fields["text"].rpartition("\n")[0])


def test_ordinary_text_is_unchanged():
    text = "I ran `npm i @scope/pkg && make > out` for bob@example.com, größer 😀."
    assert f"said          {text}\n" in chat_fields([finding(text, "bot")], DASHBOARD)["content"]
