"""One story in each host's own transcript, with the event that the host sends when the agent stops."""

import json
from pathlib import Path

from cli.test_hook import agent, bash, user


class Log:
    """Each method adds what the host would write. `stop` saves the file, and gives the event."""

    def __init__(self):
        self.path = Path(self.file).absolute()
        self.lines, self.last_reply = list(self.header), None

    def say(self, text):
        self.last_reply = text
        self.lines += self.reply(text)

    def stop(self, **fields):
        self.lines += self.stopping
        self.save()
        event = {"session_id": "s", "transcript_path": str(self.path), "cwd": str(Path.cwd())}
        return event | {"hook_event_name": "Stop", "stop_hook_active": False} | self.event() | fields

    def save(self):
        self.path.write_text("".join(json.dumps(line) + "\n" for line in self.lines))

    def new_id(self):
        return f"id{len(self.lines)}"


class Claude(Log):
    name, file, header, stopping = "claude-code", "0a1b2c3d-0000-4000-8000-000000000000.jsonl", (), ()

    def ask(self, text):
        self.lines.append(user(text))

    def steer(self, text):
        self.lines.append({"type": "attachment", "attachment": {"type": "queued_command", "prompt": text}})

    def wake(self):
        self.lines.append(user("<task-notification><task-id>b1</task-id></task-notification>"))

    def send_back(self, reason):
        self.lines.append(user(f"Stop hook feedback:\n{reason}", isMeta=True))

    def run(self, command, output, status=0):
        call, result = bash(command, output, failed=bool(status))
        call["message"]["content"][0]["id"] = result["message"]["content"][0]["tool_use_id"] = self.new_id()
        self.lines += [call, result]

    def reply(self, text):
        return [agent(text)]

    def event(self):
        return {"last_assistant_message": self.last_reply}


def _item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def _message(role, text):
    return _item("message", role=role, content=[{"type": "input_text", "text": text}])


def _codex_event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


class Codex(Log):
    name, file, stopping = "codex", "rollout-1.jsonl", ()
    header = ({"type": "session_meta", "payload": {"id": "s"}},)
    turn_id = None

    def ask(self, text):
        self.wake()
        self.steer(text)

    def steer(self, text):
        self.lines += [_message("user", text), _codex_event("user_message", message=text)]

    def wake(self):
        self.lines += [_codex_event("task_complete", turn_id=self.turn_id)] if self.turn_id else []
        self.turn_id = self.new_id()
        self.lines.append(_codex_event("task_started", turn_id=self.turn_id))

    def send_back(self, reason):
        self.lines.append(_message("user", f'<hook_prompt hook_run_id="stop:0">{reason}</hook_prompt>'))

    def run(self, command, output, status=0):
        self.call("exec_command", f"Process exited with code {status}\nOutput:\n{output}", cmd=command)

    def call(self, tool, result, **arguments):
        call = _item("function_call", name=tool, arguments=json.dumps(arguments), call_id=self.new_id())
        result = f"Wall time: 0.1 seconds\n{result}"
        self.lines += [call, _item("function_call_output", call_id=self.new_id(), output=result)]

    def reply(self, text):
        return [_message("assistant", text)]

    def event(self):
        return {"turn_id": self.turn_id, "last_assistant_message": self.last_reply}


class Gemini(Log):
    name, file, stopping = "gemini", "session-1.jsonl", ()
    header = ({"sessionId": "s", "projectHash": "ab"},)

    def ask(self, text):
        self.lines.append({"id": self.new_id(), "type": "user", "content": [{"text": text}]})

    send_back = ask

    def steer(self, text):
        self.ask(f"User steering update:\n<user_input>{text}</user_input>")

    def wake(self):
        self.ask("Background execution update: the job has ended.")

    def run(self, command, output, status=0):
        call = {"id": f"call-{self.new_id()}", "name": "run_shell_command", "args": {"command": command}}
        text = f"Output: {output}\nExit Code: {status}\nProcess Group PGID: 7"
        result = [{"functionResponse": {"id": call["id"], "name": call["name"], "response": {"output": text}}}]
        (message,) = self.reply("")
        self.lines.append(message | {"toolCalls": [call | {"status": "scheduled"}]})
        self.lines.append(message | {"toolCalls": [call | {"status": "success", "result": result}]})
        self.lines.append({"id": self.new_id(), "type": "user", "content": result})

    def reply(self, text):
        return [{"id": self.new_id(), "type": "gemini", "content": text, "model": "g"}]

    def event(self):
        replies = " ".join(line["content"] for line in self.lines if line.get("type") == "gemini")
        return {"hook_event_name": "AfterAgent", "prompt_response": replies}


def copilot_event(kind, **data):
    return {"type": kind, "data": data}


class Copilot(Log):
    name, file = "copilot", "events.jsonl"
    header = (copilot_event("session.start", sessionId="s"),)
    stopping = (copilot_event("hook.start", hookType="agentStop"),)

    def ask(self, text):
        self.end_the_hook()
        self.lines.append(copilot_event("user.message", content=text, delivery="idle"))

    send_back = ask

    def steer(self, text):
        self.lines.append(copilot_event("user.message", content=text, delivery="steering"))

    def wake(self):
        self.end_the_hook()
        self.lines.append(copilot_event("system.notification", content="The job has ended."))

    def end_the_hook(self):
        if self.lines[-1] in self.stopping:
            self.lines.append(copilot_event("hook.end", hookType="agentStop"))

    def run(self, command, output, status=0):
        call = {"toolCallId": self.new_id()}
        request = call | {"name": "bash", "arguments": {"command": command}}
        result = {"success": True, "shellExecution": {"exitCode": status}, "result": {"content": output}}
        self.lines.append(copilot_event("assistant.message", content="", toolRequests=[request]))
        self.lines.append(copilot_event("tool.execution_complete", **call, **result))

    def reply(self, text):
        return [copilot_event("assistant.message", content=text, toolRequests=[])]

    def event(self):
        return {"stop_reason": "end_turn"}


LOGS = {log.name: log for log in (Claude, Codex, Gemini, Copilot)}
