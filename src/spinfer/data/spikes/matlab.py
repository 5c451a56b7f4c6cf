"""A MATLAB file's variables. A cell array is an array of objects.

A structure has named fields or, from version 7.3, is a dict.
"""

import warnings
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import matlab


def load(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            if matlab.matfile_version(file)[0] < 2:
                with warnings.catch_warnings(action="ignore"):  # about objects, which are not used
                    variables = matlab.loadmat(file, squeeze_me=True)
                return {name: value for name, value in variables.items() if name[0] != "_"}
    except (ValueError, TypeError, IndexError, zlib.error, matlab.MatReadError) as error:
        raise OSError(error) from None
    import h5py

    with h5py.File(path, "r") as file:
        return dict(_hdf5(file))


def _hdf5(node: Any) -> Any:
    import h5py

    if isinstance(node, h5py.Group):
        return {name: _hdf5(inner) for name, inner in node.items() if name[0] != "#"}
    if node.attrs.get("MATLAB_empty"):  # it then holds its shape
        return np.empty(0)
    array = np.asarray(node).T  # MATLAB's arrays run down the columns
    if h5py.check_ref_dtype(node.dtype):
        for place, reference in np.ndenumerate(array):
            array[place] = _hdf5(node.file[reference])
    elif node.attrs.get("MATLAB_class") == b"char":
        return "".join(map(chr, array.flat))
    elif "MATLAB_object_decode" in node.attrs:  # a string, a table or another object
        return None
    return array.squeeze()[()]
