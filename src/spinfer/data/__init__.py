"""Users' files to spins, trials and inputs: `dataset.load` does it, as `options.Reading` says."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # the command line lists its options without loading NumPy
    from spinfer.core.arrays import Array


def read_spikes(path: str | Path, **options: Any) -> dict[str, Array]:
    """{name: times in seconds}, from any file or folder of spikes.

    The options are those of `spinfer fit spikes`, such as `where="condition=before"` or
    `sample_rate=30_000`. Trials that each restart the clock are put end to end, a second or more
    apart. What was left out is logged as a warning.
    """
    from spinfer.data.options import Reading
    from spinfer.data.spikes import trains
    from spinfer.data.wording import Account

    account = Account()
    try:
        found = trains.read(Reading.of_spikes(path, options), account)
    except ValueError as error:
        raise ValueError(account.explain(f"{path}: {error}")) from None
    if account.left_out:
        logging.getLogger("spinfer").warning("Left out: %s.", "; ".join(account.left_out))
    return found.by_unit()
