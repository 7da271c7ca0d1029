"""The caller's matrices and right-hand sides, as the native solvers take them."""

from typing import Any, Literal, TypeAlias

import numpy as np

from carya import _native
from carya._arrays import Array, Torch, Type, computing_type, libraries, on_host, taken
from carya._errors import InvalidArgument

Matrix: TypeAlias = Any
Symmetry: TypeAlias = Literal["general", "symmetric", "hermitian", "skew-symmetric"]


def is_sparse(a: Matrix) -> bool:
    return hasattr(a, "tocoo") or (
        isinstance(libraries[type(a)], Torch) and "sparse" in str(a.layout)
    )


def _parts(a: Matrix) -> tuple[str, Array, Array, Array]:
    """The format, its two arrays of indices, and the values."""
    if not is_sparse(a):
        dense = on_host(a)
        row, column = dense.nonzero()
        return "coo", row, column, dense[row, column]
    if not hasattr(a, "tocoo"):
        if str(a.layout) == "torch.sparse_csr":
            return "csr", a.crow_indices(), a.col_indices(), a.values()
        if str(a.layout) == "torch.sparse_csc":
            return "csc", a.ccol_indices(), a.row_indices(), a.values()
        a = a.to_sparse_coo().coalesce()
        return "coo", a.indices()[0], a.indices()[1], a.values()
    if a.format in ("csr", "csc"):
        count = int(a.indptr[-1])
        return a.format, a.indptr, a.indices[:count], a.data[:count]
    a = a.tocoo()
    return "coo", a.row, a.col, a.data


class Entries:
    """A matrix of SciPy, CuPy or PyTorch, or the nonzeros of a dense one."""

    def __init__(self, a: Matrix) -> None:
        a = a if is_sparse(a) else taken(a)[1]
        if len(a.shape) != 2:
            raise InvalidArgument(f"a matrix has two dimensions, not {len(a.shape)}")
        self.shape: tuple[int, int] = (int(a.shape[0]), int(a.shape[1]))
        self._format, *self._indices, values = _parts(a)
        library, self._values = taken(values)
        self.dtype = library.dtype(self._values)
        self.gpu = library.gpu(self._values) if is_sparse(a) else libraries[type(a)].gpu(a)

    def native(self, dtype: Type, symmetry: Symmetry = "general") -> _native.Matrix:
        require_castable(self.dtype, dtype)
        first, second = (
            np.require(on_host(indices), None, ["C", "A"]) for indices in self._indices
        )
        values = np.require(on_host(self._values), dtype, ["C", "A"])
        return _native.Matrix.make(self._format, *self.shape, first, second, values, symmetry)


def require_castable(given: Type, dtype: Type) -> None:
    if computing_type(given).kind == "c" and dtype.kind != "c":
        raise InvalidArgument("the matrix is real, so it takes no complex values here")


def device_for(device: str, *gpus: int | None) -> str:
    """The automatic one is that of the first array on a GPU."""
    return next((f"cuda:{gpu}" for gpu in gpus if gpu is not None and device == "auto"), device)


def open_device(device: str, threads: int) -> _native.Device:
    queue = _native.Device.open(device)
    if threads != 0:
        queue.set_threads(threads)
    return queue


class Vectors:
    """One vector, or one in each column."""

    def __init__(self, array: Array, name: str) -> None:
        if is_sparse(array):
            raise InvalidArgument(f"{name} must be dense")
        self.library, self.array = taken(array)
        self.name = name
        self.dtype = self.library.dtype(self.array)
        self.gpu = self.library.gpu(self.array)
        if self.array.ndim not in (1, 2):
            raise InvalidArgument(f"{name} must have one or two dimensions, not {self.array.ndim}")

    def readable(self, device: str, dtype: Type) -> object:
        """It waits for the array's stream, so call it after `result`."""
        require_castable(self.dtype, dtype)
        own = f"cuda:{self.gpu}"
        if self.gpu is not None and own not in (device, device + ":0"):
            raise InvalidArgument(f"{self.name} is on {own}, but the solver is on {device}")
        array = self.library.typed(self.array, dtype)
        self.library.wait(array)
        return self.library.export(array)

    def result(self, rows: int, dtype: Type) -> Array:
        """Room for as many vectors of that size, in the same library and place."""
        return self.library.empty(self.array, (rows, *self.array.shape[1:]), dtype)

    def as_real_columns(self) -> "Vectors":
        """The real parts, and then the imaginary ones."""
        columns = self.array[:, None] if self.array.ndim == 1 else self.array
        rows, count = columns.shape
        parts = self.library.empty(columns, (rows, 2 * count), self.library.dtype(columns.real))
        with self.library.current(parts):
            parts[:, :count], parts[:, count:] = columns.real, columns.imag
        return Vectors(parts, self.name)

    def from_real_columns(self, parts: Array) -> Array:
        count = parts.shape[1] // 2
        with self.library.current(parts):
            columns = parts[:, :count] + 1j * parts[:, count:]
        return columns[:, 0] if self.array.ndim == 1 else columns
