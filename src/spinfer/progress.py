"""Progress bars for long work. The library stays silent unless a program turns them on."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

# Empty while progress is off. Otherwise None, and then a function for each running loop. An inner
# loop gives the last one its share done, and so moves the bar of the outermost.
_loops: list[Callable[[float], object] | None] = []
_stream: TextIO | None = None


@contextmanager
def shown(on: bool = True, stream: TextIO | None = None) -> Iterator[None]:
    """Show progress, with the time left, for any work inside that lasts over two seconds."""
    global _stream
    before = _loops[:], _stream
    _loops[:], _stream = [None] if on else [], stream
    try:
        yield
    finally:
        _loops[:], _stream = before


def track[Item](
    items: Sequence[Item], label: str, costs: Sequence[float] | None = None
) -> Iterator[Item]:
    """Yield the items, advancing by each one's cost."""
    if not _loops:
        yield from items
        return
    costs, depth = costs or [1] * len(items), len(_loops)
    done, cost, total = 0.0, 0.0, sum(costs)
    with _reporter(label) as report:
        _loops.append(lambda share: report((done + share * cost) / total))
        try:
            for item, cost in zip(items, costs, strict=True):
                yield item
                done += cost
                report(done / total)
        finally:
            del _loops[depth:]


@contextmanager
def _reporter(label: str) -> Iterator[Callable[[float], object]]:
    if outer := _loops[-1]:
        yield outer
        return
    from tqdm import tqdm

    stream = _stream or sys.stderr
    terminal = stream.isatty()
    layout = "{desc}: {percentage:3.0f}% |{bar:20}| {remaining} left"
    with tqdm(
        file=stream,
        total=1,
        desc=label,
        delay=2,
        mininterval=0.5 if terminal else 10,
        miniters=0,
        smoothing=0,
        leave=False,
        bar_format=layout if terminal else layout + "\n",
    ) as bar:
        yield lambda share: bar.update(max(min(share, 1) - bar.n, 0))
