import json
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentscore_core import load_sessions
from agentscore_core.presentation.diffs import compare, sides
from core.html.samples import bash, edit, report_of, session_of, tool, view_of

CHANGE = ["-old line", "+new line"]
OLD, NEW = "kept\nold line\n", "kept\nnew line\n"
HUNK = "@@ -1,2 +1,2 @@\n kept\n-old line\n+new line\n"
UNIFIED = f"diff --git a/a.py b/a.py\nindex 1..2 100644\n--- a/a.py\n+++ b/a.py\n{HUNK}"
ENVELOPE = "*** Begin Patch\n*** Update File: a.py\n@@\n kept\n-old line\n+new line\n*** End Patch\n"
HEREDOC = f"apply_patch <<'EOF'\n{ENVELOPE}EOF"
KEY_LINES = ["MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj", "MzEfYyjiWA4R4uM2bS1GB4t7NXp98C3S"]
KEY = "\n".join(["-----BEGIN PRIVATE KEY-----", *KEY_LINES])


def changes(page):
    signs = {"ins": "+", "del": "-"}
    return [signs[each["tag"]] + each["text"].removesuffix("\n") for each in page.elements if each["tag"] in signs]


def page_of(*calls):
    return view_of(session_of("Go on.", *calls, cwd="/app"))


@pytest.mark.parametrize(
    "call",
    [
        edit("/app/a.py", OLD, NEW),
        edit("/app/a.py", OLD.replace("\n", "\r\n"), NEW.replace("\n", "\r\n")),
        tool("MultiEdit", file_path="a.py", edits=[{"old_string": OLD, "new_string": NEW}]),
        tool("edit", path="a.py", edits=json.dumps([{"oldText": OLD, "newText": NEW}])),
        tool("edit", filePath="a.py", oldString=OLD, newString=NEW),
        tool("edit", path="a.py", search=OLD, replace=NEW),
        tool("edit_file", path="a.py", operations=[{"search": OLD, "replace": NEW}]),
        tool("apply_diff", files=[{"path": "a.py", "edits": [{"old_string": OLD, "new_string": NEW}]}]),
        tool("replace", file_path="a.py", instruction="Renew it.", old_string=OLD, new_string=NEW),
        tool("StrReplace", path="a.py", old_string=OLD, new_string=NEW),
        tool("str_replace_editor", command="str_replace", path="a.py", old_str=OLD, new_str=NEW),
        tool("replace_in_file", path="a.py", diff=f"------- SEARCH\n{OLD}=======\n{NEW}+++++++ REPLACE"),
        tool(
            "apply_diff",
            path="a.py",
            diff=f"<<<<<<< SEARCH\n:start_line:1\n-------\n{OLD}=======\n{NEW}>>>>>>> REPLACE",
        ),
        tool("apply_patch", input=ENVELOPE),
        tool("apply_patch", patchText=ENVELOPE.replace("\n", "\r\n")),
        tool("apply_patch", type="update_file", path="a.py", diff=HUNK),
        tool("patch", patch=UNIFIED),
        tool("shell", command=["apply_patch", ENVELOPE]),
        tool("shell", command=["bash", "-lc", HEREDOC]),
        bash(HEREDOC),
        bash(shlex.join(["/bin/bash", "-lc", HEREDOC])),
        bash(f"git apply <<'EOF'\n{UNIFIED}EOF"),
        bash(f"cat <<EOF | patch -p1\n{UNIFIED}EOF"),
    ],
)
def test_every_kind_of_edit_is_a_diff_once_and_is_not_folded_with_reads(call):
    reads = [bash("ls")] * 5
    page = page_of(*reads, call, *reads)
    assert changes(page) == CHANGE
    assert page.texts("summary").count("5 calls: Bash ×5") == 2
    assert page.texts("article")[0].count("new line") == 1
    assert page.texts("section", "files")[0].split() == "1 file changed +1 −1 a.py +1 −1".split()
    page.assert_links_hold()


@pytest.mark.parametrize(
    "call",
    [
        tool("Write", file_path="a.py", content=NEW),
        tool("Write", path="a.py", contents=NEW),
        tool("write_to_file", path="a.py", content=NEW),
        tool("create", path="a.py", file_text=NEW),
        tool("str_replace_editor", command="insert", path="a.py", insert_line=3, new_str=NEW),
        tool("NotebookEdit", notebook_path="a.ipynb", cell_id="c1", new_source=NEW),
        tool("apply_patch", input="*** Begin Patch\n*** Add File: a.py\n+kept\n+new line\n*** End Patch"),
        tool("apply_patch", type="create_file", path="a.py", diff="+kept\n+new line\n"),
        bash(f"cat > a.py <<'EOF'\n{NEW}EOF"),
        bash(f"mkdir -p src && cd src && cat <<EOF >> a.py\n{NEW}EOF\nls"),
        bash(f"sudo tee a.py >/dev/null <<EOF\n{NEW}EOF"),
        bash(f"cat <<EOF | tee -a a.py\n{NEW}EOF"),
        bash("printf 'kept\\nnew line\\n' > a.py"),
    ],
)
def test_written_text_is_a_diff(call):
    page = page_of(call)
    assert changes(page) == ["+kept", "+new line"]
    assert page.texts("h3")[0].split() == "1 file changed +2".split()


def test_a_patch_in_code_mode(tmp_path):
    script = f"const patch = {json.dumps(ENVELOPE)};\nawait tools.apply_patch(patch);\ntext(1 + 1);"
    printed = [{"type": "input_text", "text": text} for text in ("Script completed\nOutput:\n", "2", "3")]
    lines = [
        ("session_meta", {"id": "x", "cwd": "/app"}),
        ("response_item", {"type": "custom_tool_call", "name": "exec", "call_id": "1", "input": script}),
        ("response_item", {"type": "custom_tool_call_output", "call_id": "1", "output": printed}),
    ]
    (file := tmp_path / "rollout.jsonl").write_text("\n".join(json.dumps({"type": t, "payload": p}) for t, p in lines))
    page = view_of(*load_sessions(file))
    assert changes(page) == CHANGE
    assert "text(1 + 1)" in page.texts("article")[0]
    assert page.texts("article")[0].count("Update File") == 0


def test_each_file_of_a_call_has_its_own_diff():
    patch = ENVELOPE.replace("@@", "*** Move to: b.py\n@@").replace("*** End", "*** Delete File: c.py\n*** End")
    page = page_of(tool("apply_patch", input=patch), bash("cat > d <<A\n1\nA\nls | tee e\ntee f <<B\n2\n3\nB"))
    files = [" ".join(each.split()) for each in page.texts("p", "file")]
    assert files == ["a.py moved to b.py +1 −1", "c.py deleted", "d written whole +1", "f written whole +2"]


def test_an_edit_whose_file_is_unknown_is_still_a_diff():
    assert changes(page_of(tool("EditNotebook", book="a", old_string=OLD, new_string=NEW))) == CHANGE


def test_what_only_looks_like_an_edit_is_none():
    calls = [bash(f"git apply --check <<EOF\n{UNIFIED}EOF"), bash(f"cat <<EOF\n{NEW}EOF"), bash("echo hi 2> log")]
    assert changes(page_of(*calls, tool("Task", prompt=ENVELOPE), tool("send_email", to="a@b.c", content=NEW))) == []
    assert changes(page_of(tool("Write", file_path="a.patch", content=HUNK)))[2] == "+-old line"


def test_no_text_of_a_call_is_lost_to_a_diff():
    calls = [tool("patch", patch=f"Subject: renew it\n\n{UNIFIED}"), tool("update_rows", path="a.csv", search="open")]
    page = page_of(*calls)
    assert changes(page) == CHANGE
    assert "Subject: renew it" in page.texts("div", "hunk")
    assert "open" in page.texts("pre")


def test_a_file_written_whole_is_compared_only_with_a_whole_and_current_text():
    write = tool("Write", file_path="a.py", content=NEW)
    read = tool("Read", file_path="a.py").model_copy(update={"result": "     1→kept\n     2→old line\n"})
    part = read.model_copy(update={"params": {"file_path": "a.py", "limit": 2}})
    assert changes(page_of(read, write)) == CHANGE
    assert changes(page_of(tool("Write", file_path="a.py", content=OLD), write))[2:] == CHANGE
    assert changes(page_of(part, write)) == ["+kept", "+new line"]
    assert changes(page_of(read, bash("sed -i s/old/odd/ a.py"), write)) == ["+kept", "+new line"]


def test_a_long_diff_is_whole():
    lines = [f"line {number}" for number in range(1500)]
    page = page_of(bash("cat > a.py <<EOF\n" + "\n".join(lines) + "\nEOF"))
    assert changes(page) == [f"+{line}" for line in lines]
    assert page.texts("span", "cut") == []


@pytest.mark.parametrize("sign", "+- ")
@pytest.mark.parametrize(
    "wrap", [lambda patch: tool("apply_patch", input=patch), lambda patch: bash(f"apply_patch <<EOF\n{patch}\nEOF")]
)
def test_a_key_in_a_patch_is_masked_there_and_where_it_comes_back(wrap, sign):
    first, *rest = (sign + line for line in KEY.split("\n"))
    between = "-x: y" if sign == "+" else "+x: y" if sign == "-" else "@@"
    patch = "\n".join(["*** Begin Patch", "*** Update File: k", "@@", first, between, *rest, "*** End Patch"])
    html = report_of(session_of("Go on.", wrap(patch), f"It had {KEY_LINES[0]}."))
    assert [line for line in KEY_LINES if line[:12] in html or line[-12:] in html] == []


def test_a_changed_secret_is_masked_and_still_shows_as_changed():
    page = page_of(edit("a.env", "password=Zq7vK2mW9xTb\n" + KEY, "password=Lr8pXw3nHd5c\n" + KEY))
    assert changes(page) == ["-password=************", "+password=************"]
    assert "MIIE" not in page.texts("article")[0]


@settings(max_examples=60)
@given(*[st.lists(st.integers(0, 200).map(str), max_size=12).map(lambda lines: lines * len(lines))] * 2, st.booleans())
def test_a_diff_gives_back_both_texts(old, new, is_long):
    padding = [f"unique {number}" for number in range(120 * is_long)]
    old, new = "\n".join([*old, *padding, "a"]), "\n".join([*new, *padding[::2], *padding[1::2], "b"])
    assert sides(compare(old, new)) == [old, new]


def test_a_large_file_has_a_small_diff_and_a_repetitive_one_is_no_trap():
    old = [line for number in range(10_000) for line in (f"item {number} {{", "}")]
    new = [f"{line}!" if at % 100 == 0 else line for at, line in enumerate(old)]
    assert sum(line.sign != " " for line in compare("\n".join(old), "\n".join(new))) == 400
    assert sides(compare("a\nb\n" * 20_000 + "x", "b\na\na\n" * 20_000 + "y"))[1].endswith("a\na\ny")


@settings(max_examples=25)
@given(st.lists(st.sampled_from(f"{UNIFIED}{ENVELOPE}------- SEARCH\n=======\n+++++++ REPLACE\nEOF".split("\n"))))
def test_a_torn_patch_breaks_nothing(lines):
    text = "\n".join(lines)
    calls = [tool("apply_patch", input=text), tool("edit", path="a.py", diff=text), bash(f"git apply <<EOF\n{text}")]
    page_of(*calls).assert_links_hold()
