"""Child processes that cannot outlive their parent, and the supervision of them."""

import ctypes
import gc
import logging
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

log = logging.getLogger(__name__)
_PR_SET_PDEATHSIG = 1
_libc = ctypes.CDLL(None) if sys.platform == "linux" else None


class Child:
    """Start one only from a thread that outlives it: Linux signals the child when that thread ends."""

    def __init__(
        self, name: str, command: Sequence[str | Path], *, stop_with: int = signal.SIGTERM, **options: Any
    ) -> None:
        self.name, self._command, self._stop_with, self._options = name, command, stop_with, options
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(
            self._command,
            stdin=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C reaches only the parent, which stops its children in order
            preexec_fn=(lambda: _libc.prctl(_PR_SET_PDEATHSIG, self._stop_with)) if _libc else None,
            **self._options,
        )

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def ask_to_stop(self) -> None:
        self.process.send_signal(self._stop_with)

    def wait(self, seconds: float) -> None:
        try:
            self.process.wait(seconds)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


def stop(children: Sequence[Child], seconds: float = 20) -> None:
    for child in children:
        child.ask_to_stop()
    deadline = time.monotonic() + seconds
    for child in children:
        child.wait(max(deadline - time.monotonic(), 0))


def wait_until(ready: Callable[[], bool], child: Child, seconds: float = 120) -> bool:
    """False if the child ends, or the time passes, first."""
    deadline = time.monotonic() + seconds
    while not ready():
        if not child.alive or time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


@contextmanager
def interruptible() -> Iterator[None]:
    """Makes SIGTERM and SIGHUP unwind the stack as Ctrl-C does, so that whatever was started is stopped."""

    def interrupt(number: int, frame: object) -> None:
        for stop_signal in signals:
            signal.signal(stop_signal, signal.SIG_IGN)
        raise KeyboardInterrupt

    signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = [signal.signal(number, interrupt) for number in signals]
    try:
        yield
    finally:
        for stop_signal, handler in zip(signals, before, strict=True):
            signal.signal(stop_signal, handler)


def collect_garbage_seldom() -> None:
    """Imports and batches make many objects and few cycles, so most collections find nothing."""
    gc.set_threshold(50_000, 20, 100)


def give_back_free_memory() -> None:
    """glibc keeps what was freed between blocks that are still in use, and Python's small objects cannot reuse it."""
    if trim := getattr(_libc, "malloc_trim", None):
        trim(0)


def tune_for_serving() -> None:
    """Call once the imports are done."""
    gc.freeze()
    collect_garbage_seldom()
    # Beside a busy thread, a small request waits this long for the interpreter after each of its queries.
    sys.setswitchinterval(0.0005)


def supervise(children: Sequence[Child]) -> None:
    """Restarts any child that ends, until interrupted."""
    while True:
        time.sleep(0.5)
        for child in children:
            if not child.alive:
                log.warning("%s ended with status %s; starting it again", child.name, child.process.returncode)
                child.start()
