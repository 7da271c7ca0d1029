"""The solve in one call, and the factorizations."""

import threading
from collections.abc import Callable
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np

from carya import _native
from carya._arrays import Array, Type, computing_type, on_host
from carya._errors import InvalidArgument
from carya._native import Report
from carya._systems import Entries, Matrix, Symmetry, Vectors, device_for, is_sparse, open_device

Method: TypeAlias = Literal[
    "auto", "cholesky", "ldlt", "lu", "qr", "cg", "bicgstab", "gmres", "minres"
]
Ordering: TypeAlias = Literal["auto", "none", "rcm", "amd", "nd", "metis"]
Preconditioning: TypeAlias = Literal["none", "jacobi", "ilu0", "ic0"]


def _solved(
    b: Vectors, rows: int, device: str, dtype: Type, run: Callable[[object, object], Report]
) -> tuple[Array, Report]:
    """Calls run(b, x). A real matrix takes the two parts of a complex b as columns of their own."""
    if b.dtype.kind == "c" and dtype.kind != "c":
        parts, report = _solved(b.as_real_columns(), rows, device, dtype, run)
        return b.from_real_columns(parts), report
    x = b.result(rows, dtype)
    return x, run(b.readable(device, dtype), b.library.export(x))


def solve_and_report(
    a: Matrix,
    b: Array,
    *,
    device: str = "auto",
    method: Method = "auto",
    ordering: Ordering = "auto",
    symmetry: Symmetry = "general",
    preconditioner: Preconditioning = "jacobi",
    tolerance: float | None = None,
    max_iterations: int = 10000,
    threads: int = 0,
) -> tuple[Array, Report]:
    """Solves A x = b, in the least-squares sense if A is not square, and checks the answer.

    With a `symmetry` other than "general", one triangle of A is enough. The preconditioner, the
    tolerance and the limit are for an iterative method.
    """
    entries, rhs = Entries(a), Vectors(b, "b")
    precision = np.finfo(computing_type(entries.dtype, rhs.dtype)).dtype
    dtype = computing_type(entries.dtype, precision)
    matrix = entries.native(dtype, symmetry)
    device = device_for(device, rhs.gpu, entries.gpu)
    options = device, method, ordering, preconditioner, tolerance, max_iterations, threads
    return _solved(
        rhs, entries.shape[1], device, dtype, lambda b, x: _native.solve(matrix, b, x, *options)
    )


def solve(a: Matrix, b: Array, **options: Any) -> Array:
    """The x of `solve_and_report`, which lists the options, in b's library and place."""
    return solve_and_report(a, b, **options)[0]


class Factorization:
    """The factors of a sparse matrix on a device. Calls from several threads take turns.

    `report` is that of the last factorization or solve.
    """

    _method: ClassVar[Method] = "auto"

    def __init__(
        self,
        a: Matrix,
        *,
        device: str = "auto",
        ordering: Ordering = "auto",
        permutation: Array = None,
        symmetry: Symmetry = "general",
        singular_tolerance: float | None = None,
        regularization: Array = None,
        refinements: int | None = None,
        threads: int = 0,
    ) -> None:
        entries = Entries(a)
        self.shape = entries.shape
        self.dtype = computing_type(entries.dtype)
        self._symmetry = symmetry
        self._lock = threading.RLock()
        self._queue = open_device(device_for(device, entries.gpu), threads)
        self.device = self._queue.id
        self._native = _native.Factorization.make(
            self._queue,
            self._method,
            entries.native(self.dtype, symmetry),
            ordering,
            [] if permutation is None else on_host(permutation).tolist(),
            singular_tolerance,
            [] if regularization is None else on_host(regularization).tolist(),
            refinements,
            threads,
        )
        self.report = self._native.report()

    def refactor(self, a: Matrix) -> None:
        """Factors a matrix of the same pattern and format, or a vector like its `data`."""
        with self._lock:
            if is_sparse(a) or (values := Vectors(a, "the values")).array.ndim == 2:
                matrix = Entries(a).native(self.dtype, self._symmetry)
                self.report = self._native.refactor_matrix(matrix)
            else:
                self.report = self._native.refactor_values(values.readable(self.device, self.dtype))

    def solve(self, b: Array, trans: Literal["N", "T", "H"] = "N") -> Array:
        """Solves with A, its transpose or its conjugate transpose, in the matrix's precision."""
        if trans not in ("N", "T", "H"):
            raise InvalidArgument("trans must be 'N', 'T' or 'H'")
        rows, code = self.shape[1 if trans == "N" else 0], "NTH".index(trans)
        with self._lock:
            x, self.report = _solved(
                Vectors(b, "b"),
                rows,
                self.device,
                self.dtype,
                lambda b, x: self._native.solve(b, x, code),
            )
        return x

    def condition(self) -> float:
        """An estimate of the 1-norm condition number after scaling."""
        with self._lock:
            return self._native.condition()

    def slogdet(self) -> tuple[complex, float]:
        """The determinant's sign, and the logarithm of its modulus."""
        with self._lock:
            sign, logarithm = self._native.log_determinant()
        return (sign if self.dtype.kind == "c" else sign.real), logarithm


class Cholesky(Factorization):
    """For a Hermitian positive definite matrix."""

    _method = "cholesky"


class LDLT(Factorization):
    """For a Hermitian or complex symmetric matrix."""

    _method = "ldlt"


class LU(Factorization):
    """For a square matrix."""

    _method = "lu"


class QR(Factorization):
    """For any shape and rank. It gives least-squares solutions."""

    _method = "qr"
