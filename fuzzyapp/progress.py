"""Long work reports how far it is. A watcher that raises stops the work at its next report."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, float], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
_task: ContextVar[str] = ContextVar("task", default="Working")


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    """Call `watcher(task, share done)` during the work inside, always on the calling thread."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(share: float, task: str | None = None) -> None:
    """Say that `share` of a task is done. With no `task`, it is the one named last."""
    if task is not None:
        _task.set(task)
    if (watcher := _watcher.get()) is not None:
        watcher(_task.get(), min(max(share, 0.0), 1.0))
