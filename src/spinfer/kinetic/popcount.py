"""The processor's population count, which Numba does not expose.

Numba's cache does not follow imports: after editing this file, delete `__pycache__`.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic


def _popcount(context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


popcount: Any = intrinsic(_popcount)
