"""Runs the Welkin program on a thread of its own. It knows nothing of Blender, which is not safe to call from there."""

import json
import os
import shutil
import subprocess
import threading
from collections.abc import Sequence
from typing import Any


class WelkinError(Exception):
    """Its text is for the user."""


def find_binary(preferred: str) -> str:
    name = os.environ.get("WELKIN") or preferred or "welkin"
    found = shutil.which(name)
    if found is None:
        raise WelkinError(f"cannot run {name}; give the path of Welkin in the add-on's preferences")
    return found


class Job:
    """Some commands, in turn. Each is a list of arguments, which no shell reads."""

    def __init__(self, binary: str, commands: Sequence[Sequence[str]]) -> None:
        self.share_done = 0.0
        self.warnings: list[str] = []
        self._errors: list[str] = []
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self._is_cancelled = False
        self._thread = threading.Thread(target=self._run_all, args=(binary, commands), daemon=True)
        self._thread.start()

    def is_running(self) -> bool:
        return self._thread.is_alive()

    def wait(self) -> None:
        self._thread.join()
        if self._errors:
            raise WelkinError("\n".join(self._errors))

    def cancel(self) -> None:
        """Frames are written whole or not at all, so the finished ones stay."""
        with self._lock:
            self._is_cancelled = True
            if self._process is not None:
                self._process.kill()
        self._thread.join()

    def _run_all(self, binary: str, commands: Sequence[Sequence[str]]) -> None:
        try:
            for number, arguments in enumerate(commands):
                self._run([binary, "--log=json", *arguments], number, len(commands))
        except (OSError, WelkinError) as error:
            self._errors.append(str(error))

    def _run(self, command: list[str], number: int, count: int) -> None:
        with self._lock:
            if self._is_cancelled:
                raise WelkinError("cancelled")
            process = self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8"
            )
        said = []
        with process:
            for line in process.stderr or ():
                note = {"event": "note", "message": line.strip()}
                event: dict[str, Any] = json.loads(line) if line.startswith("{") else note
                self.share_done = max(self.share_done, (number + event.get("job_share", 0)) / count)
                if event["event"] == "warning":
                    self.warnings.append(event["message"])
                elif "message" in event:
                    said.append(event["message"])
        if process.returncode != 0:
            raise WelkinError("\n".join(said) or f"Welkin ended with the status {process.returncode}")
