"""The check at start-up, for results that are damaged, or stale unknown to Snakemake.

Snakemake reruns a job whose params differ from its record. But results copied without
`.snakemake` have no record, and a job that fails loses its own. Those are judged by the key that
they hold. A bad file is set aside, so that Snakemake finds it missing, and is put back at exit
unless it was remade: a dry run changes nothing.
"""

import atexit
import glob
import json
import re
import shutil
import sys
from contextlib import chdir, suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from spinfer.replication.pipeline import environment, keys

# The key of each file that a Snakemake here has made, and None for one that it has only seen.
_MADE_HERE = environment.STATE / "spinfer.json"
_WILDCARD = re.compile(r"\{(\w+)\}")


class Results:
    """The outputs of some rules, each of which has the params `settings` and `code`."""

    def __init__(self, *rules: Any) -> None:
        self.rules = {str(output): rule for rule in rules for output in rule.output}
        self.job, self.is_bad = cache(self._job), cache(self._is_bad)

    def is_current(self, path: str) -> bool:
        return keys.read(Path(path)) == self.job(str(path))[0]

    def check(self) -> None:
        if not environment.take_lock():  # a run is under way, and has checked
            return
        self._put_back()  # after a killed run
        self.times = self._times()
        self.made_here = dict.fromkeys(self.times) | _load()
        self.aside = []
        if not _is_overruled(sys.argv):
            self.aside = [path for path in self.times if self.is_bad(path)]
        atexit.register(self._finish, Path.cwd())
        for path in self.aside:
            Path(path).rename(_aside(path))
        if self.aside:
            print(
                f"{len(self.aside)} results count as missing, from {self.aside[0]} on: they are"
                " damaged, or stale with no record in Snakemake, or made from such a file.",
                file=sys.stderr,
            )
        else:
            environment.release_lock()

    def _is_bad(self, path: str) -> bool:
        try:
            key, inputs = self.job(path)
        except (LookupError, ValueError):  # the configuration no longer has it
            return False
        if any(map(self.is_bad, inputs)):
            return True
        if path not in self.times:
            return False
        if (held := keys.read(Path(path))) is None:
            return True
        # Snakemake overlooks a change to an input that is gone.
        lost = any(each in self.made_here and each not in self.times for each in inputs)
        return held != key and (held != self.made_here[path] or lost)

    def _job(self, path: str) -> tuple[str, list[str]]:
        """The key that an output should hold, and the results that it is made from."""
        rule, wildcards = self._match(path)
        inputs = [file for item in rule.input for file in _files(item, wildcards)]
        inputs = [file for file in inputs if self._match(file)[0]]
        settings, code = (
            each(SimpleNamespace(**wildcards)) if callable(each) else each
            for each in (rule.params.settings, rule.params.code)
        )
        return keys.of_job(settings, code, (self.job(file)[0] for file in inputs)), inputs

    def _match(self, path: str) -> tuple[Any, dict[str, str]]:
        for pattern, rule in self.rules.items():
            if match := _regex(pattern).fullmatch(path):
                return rule, match.groupdict()
        return None, {}

    def _globs(self) -> list[str]:
        return [_WILDCARD.sub("*", glob.escape(pattern)) for pattern in self.rules]

    def _times(self) -> dict[str, int]:
        times = {}
        for path in (path for pattern in self._globs() for path in sorted(glob.glob(pattern))):
            with suppress(FileNotFoundError):
                times[path] = Path(path).lstat().st_mtime_ns
        return times

    def _put_back(self) -> None:
        for aside in {Path(p) for pattern in self._globs() for p in glob.glob(_aside(pattern))}:
            path = aside.with_name(aside.name.removeprefix(".").removesuffix(".aside"))
            if not path.exists():
                aside.rename(path)
            elif aside.is_dir():
                shutil.rmtree(aside)
            else:
                aside.unlink()

    def _finish(self, folder: Path) -> None:
        with suppress(OSError), chdir(folder):
            made = {
                path: keys.read(Path(path))
                for path, time in self._times().items()
                if time != self.times.get(path)
            }
            if self.aside:
                self._put_back()
            known = dict.fromkeys(self.times) | _load() | dict.fromkeys(self.aside) | made
            _MADE_HERE.write_text(json.dumps(known))


def _is_overruled(arguments: list[str]) -> bool:
    """Whether the user has said to keep the results as they are, or to delete them."""
    words = {word for argument in arguments for word in argument.split("=")}
    if "--rerun-triggers" in words and "params" not in words:
        return True
    return bool(words & {"--touch", "-t", "--delete-all-output"})


def _files(item: Any, wildcards: dict[str, str]) -> list[str]:
    """The paths of one of a rule's inputs: a pattern, or a function of the wildcards."""
    if isinstance(item, str):
        return [_WILDCARD.sub(lambda match: wildcards[match[1]], item)]
    found = item(SimpleNamespace(**wildcards)) if callable(item) else item
    return [str(found)] if isinstance(found, str) else list(map(str, found))


@cache
def _regex(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>[^/]+)", re.escape(pattern)))


def _load() -> dict[str, str | None]:
    try:
        return dict(json.loads(_MADE_HERE.read_bytes()))
    except (OSError, ValueError):
        return {}


def _aside(path: str) -> str:
    return str(Path(path).with_name(f".{Path(path).name}.aside"))
