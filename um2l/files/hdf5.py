"""Nested dictionaries as HDF5 files, with no pickle.

A dictionary is a group, an array a data set, a sparse matrix a group of its CSR arrays,
and any other value a JSON string.
"""

import io
import json
import os
from collections.abc import Mapping
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from um2l.files.atomic import atomic_path

_PACKING = {"compression": "gzip", "compression_opts": 1, "shuffle": True}
_FEWEST_PACKED = 2**16


def write_tree(path: str | os.PathLike[str], tree: Mapping[str, Any]) -> None:
    """Write `tree` atomically. Keys are plain names; users' text belongs in the values."""
    # Built in memory because the HDF5 library cannot recover from a full disk.
    image = io.BytesIO()
    with h5py.File(image, "w", track_order=True) as file:
        _write_group(file, tree)
    with atomic_path(path) as scratch:
        scratch.write_bytes(image.getbuffer())


def read_tree(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Read a file that `write_tree` wrote."""
    with h5py.File(path, "r", locking=False) as file:
        return _read_group(file)


def _write_group(group: h5py.Group, tree: Mapping[str, Any]) -> None:
    for name, value in tree.items():
        if isinstance(value, Mapping):
            _write_group(group.create_group(name, track_order=True), value)
        elif sparse.issparse(value):
            rows = sparse.csr_array(value)
            child = group.create_group(name)
            child.attrs["csr_shape"] = rows.shape
            _write_group(child, {"data": rows.data, "indices": rows.indices, "indptr": rows.indptr})
        elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            packing = _PACKING if value.size > _FEWEST_PACKED else {}
            has_entries = value.ndim > 0 and value.size > 0
            group.create_dataset(name, data=value, fletcher32=has_entries, **packing)
        else:
            group[name] = json.dumps(value, default=_plain)
            if isinstance(value, np.ndarray):
                group[name].attrs["array_of"] = "str" if value.dtype.kind == "U" else "object"


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"{value!r} cannot be stored: use numbers, text, lists or dictionaries.")


def _read_group(group: h5py.Group) -> dict[str, Any]:
    return {name: read_member(group, name) for name in group}


def read_member(group: h5py.Group, name: str) -> Any:
    # Links and external storage would let a crafted file read other files on this machine.
    if not isinstance(group.get(name, getlink=True), h5py.HardLink):
        raise ValueError(f"the entry {name!r} points outside the file")
    member = group[name]
    if isinstance(member, h5py.Group):
        tree = _read_group(member)
        if "csr_shape" not in member.attrs:
            return tree
        shape = tuple(member.attrs["csr_shape"])
        rows = sparse.csr_array((tree["data"], tree["indices"], tree["indptr"]), shape=shape)
        rows.check_format()
        return rows
    if member.external or member.is_virtual:
        raise ValueError(f"the entry {name!r} points outside the file")
    if h5py.check_string_dtype(member.dtype) is None:
        return member[...]
    value = json.loads(member[()])
    if "array_of" in member.attrs:
        return np.array(value, dtype=str if member.attrs["array_of"] == "str" else object)
    return value
