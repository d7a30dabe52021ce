"""The engine process, and the protocol on its standard streams. docs/python.md specifies the protocol."""

import atexit
import contextlib
import json
import logging
import os
import struct
import subprocess
import sys
import threading
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
from numpy.typing import NDArray

PROTOCOL_VERSION = 1
SHUTDOWN_TIMEOUT = 2.0  # seconds for the engine to cancel its call and exit

_LOGGER = logging.getLogger("qneuron")


class QneuronError(ValueError):
    """The engine rejected a request. The message is the one that the command line prints."""


class EngineError(RuntimeError):
    """The engine could not start, or exited during a call. The next call starts a new one."""


def find_executable() -> str:
    bundled = Path(__file__).with_name("bin") / ("qneuron.exe" if sys.platform == "win32" else "qneuron")
    return os.environ.get("QNEURON", str(bundled))


def main() -> None:
    """Runs the command line, as the wheel's `qneuron` script."""
    command = [find_executable(), *sys.argv[1:]]
    if sys.platform == "win32":
        sys.exit(subprocess.call(command))
    os.execvp(command[0], command)


class Engine:
    """One child process, which serves one call at a time and exits when its stdin closes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._environment: dict[Any, Any] | None = None  # as the process last received it

    def call(self, request: dict[str, Any], parts: Sequence[bytes]) -> tuple[Any, list[NDArray[np.uint8]]]:
        """Returns the JSON result of a request, and its binary parts. Its notes become warnings and log records."""
        request = {"version": PROTOCOL_VERSION, **request}
        with contextlib.suppress(FileNotFoundError):  # the working directory was removed
            request["directory"] = os.getcwd()
        with self._lock:
            process = self._ensure_process()
            # Decoding os.environ takes as long as a small simulation, so compare the undecoded variables.
            if (environment := dict(getattr(os.environ, "_data", os.environ))) != self._environment:
                request["environment"] = dict(os.environ)
            header = json.dumps(request).encode()
            try:
                _write_message(cast(IO[bytes], process.stdin), [header, *parts])
                reply, *buffers = _read_message(process.stdout)
            except (EOFError, OSError):
                self.stop()
                raise EngineError(f"the qneuron engine exited with status {process.returncode} during a call") from None
            except BaseException:  # after Ctrl-C, stopping the engine cancels the call
                self.stop()
                raise
            response = json.loads(reply.tobytes())
            self._environment = None if "error" in response else environment
        for note in response["notes"].splitlines():
            if note.startswith("warning") or ": skipped " in note:
                warnings.warn(note, stacklevel=_find_caller_level())
            else:
                _LOGGER.info(note)
        if "error" in response:
            raise QneuronError(response["error"])
        return response.get("result"), buffers

    def _ensure_process(self) -> subprocess.Popen[bytes]:
        if self._process is not None and self._process.poll() is None:
            return self._process
        self.stop()
        try:
            # The pipes are unbuffered, so that a forked child has nothing to flush into them. The
            # engine has a session of its own, so that the terminal's Ctrl-C reaches only Python.
            self._process = subprocess.Popen(
                [find_executable(), "serve"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            raise EngineError(f"cannot start the engine ({error}): install the wheel, or set QNEURON to its path") from None
        return self._process

    def _detach(self) -> subprocess.Popen[bytes] | None:
        process, self._process, self._environment = self._process, None, None
        for pipe in (process.stdin, process.stdout) if process else ():
            cast(IO[bytes], pipe).close()
        return process

    def stop(self) -> None:
        """Cancels any call and waits for the process to exit."""
        if process := self._detach():
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(SHUTDOWN_TIMEOUT)
            process.kill()
            process.wait()

    def reset_after_fork(self) -> None:
        """Leaves the process to the parent. The child starts its own on first use."""
        self._lock = threading.Lock()
        if process := self._detach():
            process.returncode = 0  # it is not this process's child to wait for


def _find_caller_level() -> int:
    """Returns the stacklevel, for a warning of the calling function, of the first frame outside this package."""
    level, frame = 1, sys._getframe(1)
    while frame.f_back and frame.f_globals["__name__"].partition(".")[0] == "qneuron":
        level, frame = level + 1, frame.f_back
    return level


def _write_message(pipe: IO[bytes], parts: list[bytes]) -> None:
    remaining = memoryview(b"".join([struct.pack(f"<{len(parts) + 1}Q", len(parts), *map(len, parts)), *parts]))
    while remaining:
        remaining = remaining[pipe.write(remaining) :]


def _read_bytes(pipe: Any, size: int) -> NDArray[np.uint8]:
    buffer = np.empty(size, np.uint8)
    remaining = buffer.data
    while remaining:
        if not (count := pipe.readinto(remaining)):
            raise EOFError
        remaining = remaining[count:]
    return buffer


def _read_message(pipe: Any) -> list[NDArray[np.uint8]]:
    (part_count,) = struct.unpack("<Q", _read_bytes(pipe, 8).data)
    return [_read_bytes(pipe, size) for size in struct.unpack(f"<{part_count}Q", _read_bytes(pipe, 8 * part_count).data)]


ENGINE = Engine()
atexit.register(ENGINE.stop)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=ENGINE.reset_after_fork)
