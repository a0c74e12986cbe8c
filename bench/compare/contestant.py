"""A process that is timed in turns with others, and stands still in between."""

import json
import signal
import subprocess
from typing import Any

REPLY = "reply: "  # tells the replies from whatever a peer prints


class CrashError(Exception):
    """The process ended without replying."""


class Contestant:
    def __init__(self, command: list[str]):
        """The process starts on the first request, and again after a crash."""
        self.command = command
        self.process: subprocess.Popen[str] | None = None

    def ask(self, request: str) -> Any:
        """Sends a line, and gives the JSON of the reply."""
        if self.process is None:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
            )
        process = self.process
        assert process.stdin
        assert process.stdout
        process.send_signal(signal.SIGCONT)
        try:
            print(request, file=process.stdin)
            for line in process.stdout:
                if line.startswith(REPLY):
                    # Idle threads spin for a while, which would slow whoever is next.
                    process.send_signal(signal.SIGSTOP)
                    return json.loads(line.removeprefix(REPLY))
        except BrokenPipeError:
            pass
        self.close()
        raise CrashError(f"exit status {process.returncode}")

    def close(self) -> None:
        if self.process:
            self.process.send_signal(signal.SIGCONT)
            self.process.communicate()
            self.process = None
