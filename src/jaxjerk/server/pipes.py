"""Answer lines of standard input on standard output, for as long as someone is there to read them."""

import json
import os
import queue
import threading
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

PROBE_SECONDS = 0.25  # between checks that the parent is still reading
LATE_LIBRARIES = ("scipy.interpolate", "scipy.ndimage", "scipy.optimize")


class Pipes:
    """Takes over standard input and output. A library finds no input, and whatever it prints goes to standard error.

    On Windows, a native library that is being loaded asks what standard input is, and that waits for as long as a
    thread is reading from the same pipe. So the pipe is read under another descriptor, and the libraries that a fit
    loads only when it needs them are loaded before the reading starts.
    """

    def __init__(self) -> None:
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        self._input = os.fdopen(os.dup(0), "rb", buffering=1 << 16)
        with Path(os.devnull).open("rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        self._lines, self._writing = queue.Queue[bytes](), threading.Lock()

    def serve(self, greeting: dict[str, Any], answer: Callable[[bytes], dict[str, Any]]) -> None:
        """Return once the input has ended and every line has its answer."""
        for library in LATE_LIBRARIES:
            import_module(library)
        self._write(_line(greeting))
        threading.Thread(target=self._listen, daemon=True).start()
        for request in iter(self._lines.get, b""):
            line = _line(answer(request))
            with self._writing:
                self._write(line)
                self._lines.task_done()

    def _listen(self) -> None:
        with self._input:
            for request in filter(bytes.strip, self._input):
                self._lines.put(request)
        self._lines.put(b"")
        # The input has ended, so the parent has either died or is waiting for answers. Writing is the only portable
        # way to tell which, and a space is harmless, because JSON allows one before the next answer.
        while True:
            time.sleep(PROBE_SECONDS)
            with self._writing:
                if self._lines.unfinished_tasks > 1:
                    self._write(b" ")

    def _write(self, content: bytes) -> None:
        try:
            self._output.write(content)
            self._output.flush()
        except OSError:
            os._exit(0)  # The parent is gone. A normal exit would wait for the compiled fit that is running.


def _line(message: dict[str, Any]) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"
