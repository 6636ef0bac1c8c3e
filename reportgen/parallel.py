"""Call functions here, in worker processes or on a Dask cluster. A failure or a crash stops no other call.

Workers are plain subprocesses. `multiprocessing` would either fork, which is unsafe beside the caller's threads,
or run the caller's script again, which needs a `__main__` guard.
"""

import atexit
import gc
import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

from reportgen.errors import InputError, ReportgenError, RunError

Item = TypeVar("Item")
Value = TypeVar("Value")
log = logging.getLogger("reportgen")
LONGEST_CALL = 1800.0
"""Seconds for one report, far beyond what the largest that is allowed takes."""
DASK_PATIENCE = 20.0
"""Seconds for which a cluster may be silent, or have no worker."""
TOO_LONG = f"A worker had not made its report after {LONGEST_CALL / 60:.0f} minutes."
CRASHED = "The worker process crashed or was killed, perhaps for lack of memory."
in_turn = threading.RLock()
"""Held for the heavy work of this process. Its libraries may be neither imported nor used by two threads."""


class WorkersGoneError(RunError):
    """No further call can succeed, so the whole run stops."""


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def here(function: Callable[..., Value], *arguments: Any) -> Value:
    with in_turn:
        return function(*arguments)


def attempt(function: Callable[..., Value], *arguments: Any) -> Value | Exception:
    try:
        return function(*arguments)
    except Exception as error:
        return error


def meanwhile(function: Callable[..., Value], *arguments: Any) -> Future[Value]:
    thread = ThreadPoolExecutor(1)
    result = thread.submit(function, *arguments)
    thread.shutdown(wait=False)
    return result


def in_threads(
    function: Callable[[Item], Value], items: Iterable[Item], count: int
) -> Iterator[Value | Exception]:
    """Each item's value or failure, in order. Few are under way at once, which keeps memory flat."""
    if count == 1:
        yield from (attempt(function, item) for item in items)
        return
    threads, waiting = ThreadPoolExecutor(count), deque[Future[Value | Exception]]()
    try:
        for item in items:
            waiting.append(threads.submit(attempt, function, item))
            if len(waiting) > 2 * count:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


class Workers(ExitStack):
    """Calls run in this process until processes are started or a cluster is joined. Threads may share it."""

    def __init__(self) -> None:
        super().__init__()
        self.count = 1
        self._elsewhere: Callable[..., Any] | None = None
        self._setting_up = threading.Lock()

    def start(self, count: int, warm_up: Callable[[], object] = bool, ready: int = 2) -> None:
        """Use up to `count` processes, of which `ready` run `warm_up` now, while this one reads the data."""
        with self._setting_up:
            if not self._elsewhere:
                pool = _Pool(count, warm_up, ready)
                self.callback(pool.close)
                self.count, self._elsewhere = count, pool.call

    def join(self, scheduler: str) -> None:
        with self._setting_up:
            if not self._elsewhere:
                cluster = _Dask(scheduler)
                self.callback(cluster.close)
                self.count, self._elsewhere = cluster.await_workers(), cluster.call

    def call(self, function: Callable[..., Value], *arguments: Any) -> Value:
        if not self._elsewhere:
            return here(function, *arguments)
        result = self._elsewhere(function, *arguments)
        if isinstance(result, Exception):
            raise result
        return result


class _Pool:
    def __init__(self, count: int, warm_up: Callable[[], object], ready: int) -> None:
        self._warm_up, self._free, self._closed = warm_up, threading.Semaphore(count), False
        self._all: list[Any] = []
        # More follow as they are needed, since there may be far fewer reports than cores.
        self._idle = deque(self._spawn() for _ in range(min(count, ready)))

    def call(self, *message: Any) -> Any:
        with self._free:
            try:
                process = self._idle.pop()
            except IndexError:
                process = self._spawn()
            watchdog = threading.Timer(LONGEST_CALL, process.kill)
            started = time.monotonic()
            watchdog.start()
            try:
                _send(message, process.stdin)
                result = pickle.load(process.stdout)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                process.kill()
                why = TOO_LONG if time.monotonic() - started >= LONGEST_CALL else CRASHED
                raise (WorkersGoneError if self._closed else RunError)(why) from None
            finally:
                watchdog.cancel()
            self._idle.append(process)
            return result

    def close(self) -> None:
        self._closed = True
        for process in set(self._all) - set(self._idle):
            process.terminate()
        for process in self._all:
            with suppress(OSError), process:  # Closes the pipes, at which an idle worker ends, and waits.
                pass

    def _spawn(self) -> Any:
        if self._closed:
            raise WorkersGoneError("The run was interrupted.")
        code = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as worker; worker.serve()"
        command = [sys.executable, "-c", code, *map(str, sys.path)]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._all.append(process)
        with suppress(OSError):  # The first call finds out.
            _send(self._warm_up, process.stdin)
        return process


class _Dask:
    def __init__(self, scheduler: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("--scheduler needs Dask. In the checkout, run: pip install '.[dask]'") from None
        self._name = f"the Dask scheduler at {scheduler.rpartition('@')[2]}"
        try:
            self._client = Client(scheduler, timeout=DASK_PATIENCE / 2, set_as_default=False)
        except (OSError, ValueError) as error:
            raise RunError(f"Cannot reach {self._name}: {error}") from None

    def await_workers(self) -> int:
        """The number of their threads."""
        deadline, said = time.monotonic() + DASK_PATIENCE, False
        while not (threads := self._threads()):
            if time.monotonic() > deadline:
                raise WorkersGoneError(f"There is no worker on {self._name}. Start one, or leave out --scheduler.")
            if not said:
                log.warning("Waiting up to %.0f s for a worker on %s", DASK_PATIENCE, self._name)
            said = True
            time.sleep(DASK_PATIENCE / 50)
        return threads

    def call(self, *message: Any) -> Any:
        from distributed import KilledWorker

        deadline = time.monotonic() + LONGEST_CALL
        try:
            future = self._client.submit(_answer, *message, pure=False)
            while time.monotonic() < deadline:
                with suppress(TimeoutError):
                    return future.result(timeout=DASK_PATIENCE / 10)
                self.await_workers()
        except WorkersGoneError:
            raise
        except KilledWorker:
            raise RunError(CRASHED) from None
        except Exception as error:  # The function's own failures come back as values.
            raise self._lost(error) from None
        raise WorkersGoneError(TOO_LONG)

    def close(self) -> None:
        # A client that is closed while it tries to reconnect logs a traceback. It soon gives up by itself.
        deadline = time.monotonic() + DASK_PATIENCE
        while self._client.status == "connecting" and time.monotonic() < deadline:
            time.sleep(DASK_PATIENCE / 50)
        with suppress(OSError):
            self._client.close(timeout=DASK_PATIENCE / 4)

    def _threads(self) -> int:
        try:
            return sum(self._client.nthreads(callback_timeout=DASK_PATIENCE).values())
        except Exception as error:
            raise self._lost(error) from None

    def _lost(self, error: Exception) -> WorkersGoneError:
        return WorkersGoneError(
            f"The run broke off on {self._name} ({type(error).__name__}). "
            "Check that it is still running, and that its workers have this version of reportgen."
        )


def own_process() -> None:
    """Set up a process in which nothing but reportgen runs. Call it before NumPy is imported."""
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    # Imports make millions of objects that never die, and the default threshold scans them again and again.
    gc.set_threshold(500_000, 5, 5)


def end_abruptly(code: Callable[[], int]) -> None:
    """Exit without taking every module apart. Clean-ups that are registered later still run first."""

    def end() -> None:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with suppress(OSError, ValueError):
                stream.flush()
        os._exit(code())

    atexit.register(end)


def serve() -> None:
    """A worker's life: answer each call, until it is stopped or the run's end of the pipe closes."""
    own_process()
    end_abruptly(lambda: 0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    nowhere, calls, answers = os.open(os.devnull, os.O_WRONLY), sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(nowhere, 1)  # What a library prints must not get among the answers.
    try:
        with suppress(ReportgenError):  # The call that needs what is missing reports it.
            pickle.load(calls)()
        gc.freeze()
        while True:
            call = pickle.load(calls)
            gc.collect()  # The last call's PDF was full of cycles.
            _send(_answer(*call), answers)
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        pass
    finally:
        with suppress(OSError):
            answers.close()


def _answer(function: Callable[..., Value], *arguments: Any) -> Value | Exception:
    result = attempt(here, function, *arguments)
    if isinstance(result, Exception) and not isinstance(result, ReportgenError):
        result.add_note("In the worker:\n" + "".join(traceback.format_tb(result.__traceback__)))
    return result


def _send(message: Any, pipe: Any) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()
