"""Runs a bundle's commands, logged and against a deadline."""

import os
import shlex
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import IO, TextIO

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Command:
    words: list[str]
    environment: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        settings = [f"{name}={value}" for name, value in self.environment.items()]
        return shlex.join([*settings, *self.words])


@dataclass(frozen=True)
class Finished:
    passed: bool
    output: str


class Commands:
    def __init__(self, log: TextIO):
        self.log = log
        self.deadline = 0.0  # by time.monotonic
        self.interrupted = False

    def seconds_left(self) -> float:
        return 0 if self.interrupted else max(0, self.deadline - time.monotonic())

    def interrupt(self, *_: object) -> None:
        """A signal handler: it ends the commands as the deadline would."""
        self.interrupted = True

    def run(self, *words: object, **environment: str) -> Finished:
        """The log is written as the command runs, so that even a killed run leaves one."""
        command = Command([str(word) for word in words], environment)
        print(f"$ {command}", file=self.log, flush=True)
        start = os.path.getsize(self.log.name)
        passed = self._finish(self._start(command, self.log))
        with open(self.log.name, "rb") as written:
            written.seek(start)
            return Finished(passed, written.read().decode(errors="replace"))

    def run_together(self, commands: list[Command]) -> list[Finished]:
        with ExitStack() as files:
            outputs = [
                files.enter_context(tempfile.TemporaryFile("w+", errors="replace"))
                for _ in commands
            ]
            processes = [self._start(*pair) for pair in zip(commands, outputs, strict=True)]
            results = []
            for command, process, output in zip(commands, processes, outputs, strict=True):
                passed = self._finish(process)
                output.seek(0)
                results.append(Finished(passed, output.read()))
                print(f"$ {command}\n{results[-1].output}", file=self.log, flush=True)
            return results

    def _start(self, command: Command, output: IO[str]) -> subprocess.Popen[bytes] | None:
        if not self.seconds_left():
            print("There was no time to start it.", file=output, flush=True)
            return None
        try:
            return subprocess.Popen(
                command.words,
                env=os.environ | command.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                preexec_fn=os.setpgrp,  # so that what it starts can be killed with it
            )
        except OSError as error:
            print(error, file=output, flush=True)
            return None

    def _finish(self, process: subprocess.Popen[bytes] | None) -> bool:
        if process is None:
            return False
        while process.poll() is None and self.seconds_left():
            time.sleep(_POLL_SECONDS)
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        return process.wait() == 0
