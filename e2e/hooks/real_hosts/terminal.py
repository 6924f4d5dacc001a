"""A host's interactive screen, in a tmux server of its own."""

import subprocess
import tempfile
import time
from contextlib import contextmanager


class Terminal:
    def __init__(self, host, socket):
        self._host, self._socket = host, socket

    def tmux(self, *arguments):
        place = {"cwd": self._host.project, "env": self._host.environment}
        return subprocess.check_output(["tmux", "-f", "/dev/null", "-S", self._socket, *arguments], text=True, **place)

    def wait_for(self, text):
        """The screen, once it shows the text."""
        deadline = time.monotonic() + 60
        while text not in (screen := self.tmux("capture-pane", "-p", "-J", "-S", "-200")):
            assert time.monotonic() < deadline, f"no {text!r} in:\n{screen}"
            time.sleep(0.2)
        return screen

    def press(self, key):
        time.sleep(1)  # A key that follows text at once is taken as part of a paste.
        self.tmux("send-keys", key)

    def turn(self, prompt, last_words):
        """The screen, once it shows those words and stands still. A host shows a spinner or a clock while it works."""
        self.tmux("send-keys", "-l", prompt)
        self.wait_for(prompt)
        self.press("Enter")
        before = None
        while before != (screen := self.wait_for(last_words)):
            before = screen
            time.sleep(2)
        return screen


@contextmanager
def terminal(host):
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        screen = Terminal(host, f"{folder}/socket")
        screen.tmux("new-session", "-d", "-x", "160", "-y", "60", "--", *host.program)
        try:
            yield screen
        finally:
            screen.tmux("kill-server")
