"""Progress bars: on stderr, on terminals and in notebooks only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from cfcore.wording import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_display: ContextVar["Progress | None"] = ContextVar("cfcore_progress", default=None)


@contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Show a progress bar if stderr is a terminal or a notebook, and yield the function that advances it.

    A bar opened inside another takes over its line: a notebook can redraw only one.
    """
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel.")
    if not (in_notebook or (sys.stderr is not None and sys.stderr.isatty())):
        yield lambda steps: None
        return
    with ExitStack() as stack:
        display = _display.get()
        if display is None:
            display = stack.enter_context(_new_display())
            stack.callback(_display.reset, _display.set(display))
        description = printable(description)
        if display.tasks:
            outer = display.tasks[-1]
            description = f"{outer.description}: {description}"
            display.update(outer.id, visible=False)
            stack.callback(display.update, outer.id, visible=True)
        task = display.add_task(description, total=total)
        stack.callback(display.remove_task, task)
        yield lambda steps: display.advance(task, steps)


def _new_display() -> "Progress":
    from rich import progress as bars
    from rich.console import Console

    return bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        console=Console(file=sys.stderr, force_terminal=True, force_jupyter=False),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
