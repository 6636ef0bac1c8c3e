"""Run tasks here, in a pool of processes or on a Dask cluster. A failure or a crash stops no other task."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import ExitStack, suppress
from itertools import islice
from typing import Any, TypeVar

from reportgen.errors import InputError, ReportgenError, RunError
from reportgen.runs.outcome import Files

Key = TypeVar("Key")
Task = Callable[[], Files]
FORKS = sys.platform == "linux"
"""Elsewhere a fork is unsafe, and a new process imports the caller's script again."""
CRASHED = "The worker process crashed or was killed, perhaps for lack of memory."
_one_task_at_a_time = threading.Lock()
"""A Dask worker has threads, but Pango's objects must not be freed in one while another typesets."""


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers(ExitStack):
    """Runs tasks in this process until a pool is started or a cluster is joined."""

    def __init__(self) -> None:
        super().__init__()
        self.executor: Executor | None = None
        self._count = 1
        self._warm_up: Callable[[], object] = bool

    def start(self, count: int, warm_up: Callable[[], object]) -> None:
        """Start processes, each of which calls `warm_up` while this one reads the data."""
        self._count, self._warm_up = count, warm_up
        context = multiprocessing.get_context("fork" if FORKS else "spawn")
        self.executor = ProcessPoolExecutor(count, context, _prepare_worker, (warm_up,))
        self.callback(_stop, self.executor)
        self.executor.submit(bool)

    def join(self, scheduler: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("--scheduler needs Dask. In the checkout, run: pip install '.[dask]'") from None
        try:
            client = self.enter_context(Client(scheduler, timeout=10, set_as_default=False))
        except (OSError, ValueError) as error:
            raise RunError(f"Cannot reach the Dask scheduler at {scheduler}: {error}") from None
        self.executor = client.get_executor(pure=False)
        self._count = max(sum(client.nthreads().values()), 1)

    def call(self, function: Callable[..., Files], *arguments: Any) -> Files:
        try:
            return self.executor.submit(function, *arguments).result() if self.executor else function(*arguments)
        except BrokenExecutor:
            raise RunError(CRASHED) from None

    def map(self, tasks: Iterable[tuple[Key, Task]]) -> Iterator[tuple[Key, Files | Exception]]:
        """Give each task's result as it comes. Few are under way at once, which keeps memory flat."""
        waiting = iter(tasks)
        running: dict[Future[Files], tuple[Key, Task]] = {}
        while True:
            for key, task in islice(waiting, (2 * self._count if self.executor else 1) - len(running)):
                running[self._submit(task)] = key, task
            if not running:
                return
            done, _ = wait(running, return_when=FIRST_COMPLETED)
            if any(isinstance(future.exception(), BrokenExecutor) for future in done):
                yield from self._retry_alone(running)
                running = {}
            else:
                yield from ((running.pop(future)[0], _result(future)) for future in done)

    def _retry_alone(
        self, running: dict[Future[Files], tuple[Key, Task]]
    ) -> Iterator[tuple[Key, Files | Exception]]:
        """A crash fails every task in the pool. Running each again by itself shows which one was to blame."""
        wait(running)
        broken = True
        for future, (key, task) in running.items():
            if isinstance(future.exception(), BrokenExecutor):
                if broken:
                    self.start(self._count, self._warm_up)
                future = self._submit(task)
                broken = isinstance(future.exception(), BrokenExecutor)
            yield key, _result(future)
        if broken:
            self.start(self._count, self._warm_up)

    def _submit(self, task: Task) -> Future[Files]:
        future: Future[Files] = Future()
        try:
            if self.executor:
                return self.executor.submit(_run_and_collect, task)
            future.set_result(task())
        except Exception as error:
            future.set_exception(error)
        return future


def _run_and_collect(task: Task) -> Files:
    """A laid-out PDF is full of cycles, which would pile up between the rare collections."""
    with _one_task_at_a_time:
        try:
            return task()
        finally:
            gc.collect()


def _result(future: Future[Files]) -> Files | Exception:
    try:
        return future.result()
    except Exception as error:
        return RunError(CRASHED) if isinstance(error, BrokenExecutor) else error


def _prepare_worker(warm_up: Callable[[], object]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # The task that needs what is missing reports it.
    with suppress(ReportgenError):
        warm_up()
    gc.freeze()


def _exit_with_parent() -> None:
    """A worker that outlived a killed run would wait for ever, and could hold the output folder's lock."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _stop(executor: Executor) -> None:
    executor.shutdown(cancel_futures=True)
