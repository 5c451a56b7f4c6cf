"""Progress bars for long work. The library stays silent unless a program turns them on."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

_shown = ContextVar("shown", default=False)


@contextmanager
def shown(on: bool = True) -> Iterator[None]:
    """Show progress, with the time left, for any work inside that lasts over two seconds."""
    token = _shown.set(on)
    try:
        yield
    finally:
        _shown.reset(token)


def track(
    items: Sequence[Item], label: str, costs: Sequence[float] | None = None
) -> Iterator[Item]:
    """Yield the items, advancing a bar by each one's cost."""
    if not _shown.get():
        yield from items
        return
    from tqdm import tqdm

    costs = costs or [1] * len(items)
    with tqdm(
        total=sum(costs),
        desc=label,
        delay=2,
        mininterval=0.5 if sys.stderr.isatty() else 10,
        leave=False,
        bar_format="{desc}: {percentage:3.0f}% |{bar:20}| {remaining} left",
    ) as bar:
        for item, cost in zip(items, costs, strict=True):
            yield item
            bar.update(cost)
