"""The spikes in a file or folder of any supported format."""

from spinfer.data.files.opening import explained
from spinfer.data.options import Reading
from spinfer.data.spikes import arrays, lines, nwb, phy, sorting
from spinfer.data.spikes.lines import Spikes
from spinfer.data.table import Table
from spinfer.data.tables import rows
from spinfer.data.wording import Account

_READERS = {".nwb": nwb.read, ".mat": arrays.read, ".npz": arrays.read}


def read(options: Reading, account: Account) -> Spikes:
    reader = phy.read if options.phy_folder else _READERS.get(options.file.suffix.lower())
    if options.variable and reader is not arrays.read:
        raise ValueError("this is no .mat or .npz file, so leave out --variable")
    if reader is None:
        spikes = lines.read(*rows.read(options, account), options, account)
    else:
        with explained(options.file):
            found = reader(options, account)
        if isinstance(found, Table):
            spikes = lines.read(found, rows.chosen(found, options, account), options, account)
        else:
            spikes = sorting.spikes(found, options, account)
    return _in_its_unit(spikes, options, account)


def _in_its_unit(spikes: Spikes, options: Reading, account: Account) -> Spikes:
    if spikes.timed_by:
        if options.time_unit not in (None, "s") or (options.sample_rate and not options.phy_folder):
            raise ValueError(
                f"the times follow from {spikes.timed_by}; leave out --time-unit and --sample-rate"
            )
        return spikes._replace(time_unit="s")
    if rate := options.sample_rate:
        account.read.append(f"times in samples, at {rate:g} Hz")
        times, filtered = (each.astype(float) / rate for each in (spikes.times, spikes.filtered))
        return spikes._replace(times=times, filtered=filtered, time_unit="s")
    unit = options.time_unit or spikes.time_unit
    finer_than_seconds = not options.bin or options.bin.measured_in("s") < 1
    if not unit and finer_than_seconds and not (spikes.times[: lines.TOP] % 1).any():
        raise ValueError(
            "the times are whole numbers, so hardly seconds; give --time-unit or --sample-rate"
        )
    return spikes._replace(time_unit=unit or "s")
