"""Snakemake without its imports, which are three quarters of a dry run.

A server imports it once, and forks a process for each run. The server has no module of spinfer, so
each run reads its own checkout's. Jobs start as they always do.
"""

import gc
import multiprocessing
import os
import subprocess
import sys
from tempfile import NamedTemporaryFile

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(["snakemake.cli"])


def run_snakemake(arguments, folder, environment):
    """Like `python -m snakemake`, with all that it prints in `stdout`."""
    with NamedTemporaryFile("r") as output:
        process = _SERVER.Process(target=_main, args=(arguments, folder, environment, output.name))
        process.start()
        process.join()
        return subprocess.CompletedProcess(arguments, process.exitcode, output.read())


def _main(arguments, folder, environment, output):
    from snakemake.cli import main

    assert "spinfer" not in sys.modules
    gc.freeze()  # or a collection copies all of the server's memory
    with open(output, "a") as file:
        os.dup2(file.fileno(), sys.stdout.fileno())
        os.dup2(file.fileno(), sys.stderr.fileno())
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    sys.dont_write_bytecode = False
    sys.path.insert(0, str(folder))
    sys.argv = ["snakemake", *arguments]
    main()
