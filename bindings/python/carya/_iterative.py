"""The iterative solvers."""

import threading
from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

import numpy as np

from carya import _native
from carya._arrays import Array, computing_type
from carya._direct import Factorization, Method, Preconditioning
from carya._errors import InvalidArgument, NotConverged
from carya._systems import (
    Entries,
    Matrix,
    Symmetry,
    Vectors,
    device_for,
    open_device,
    require_castable,
)

Function: TypeAlias = Callable[[Array], Array]


def _filling(function: Function | None) -> Callable[[Array, Array], None] | None:
    if function is None:
        return None

    def fill(x: Array, y: Array) -> None:
        try:
            np.copyto(y, np.reshape(function(x), y.shape))
        finally:
            del y  # A traceback would keep this view after its memory has gone.

    return fill


class IterativeSolver:
    """A Krylov method with its matrix and preconditioner. Calls from several threads take turns.

    `a` is a sparse matrix, or has `shape`, `dtype` and `matvec` like SciPy's LinearOperator. The
    preconditioner is a name, a Factorization in either precision, or a function that applies the
    inverse. It is Jacobi by default, and none for an operator. Functions take NumPy arrays.
    """

    _method: ClassVar[Method] = "auto"

    def __init__(
        self,
        a: Matrix,
        preconditioner: Preconditioning | Factorization | Function | None = None,
        *,
        device: str = "auto",
        symmetry: Symmetry = "general",
        restart: int = 30,
        threads: int = 0,
    ) -> None:
        self._multiply: Function | None = getattr(a, "matvec", None)
        if self._multiply is None:
            entries = Entries(a)
            self.shape, self.dtype, gpu = entries.shape, computing_type(entries.dtype), entries.gpu
            matrix = entries.native(self.dtype, symmetry)
        else:
            self.shape, self.dtype, gpu = a.shape, computing_type(a.dtype), None
            nowhere = np.empty(0, np.int32)
            matrix = _native.Matrix.make(
                "coo", a.shape[0], a.shape[1], nowhere, nowhere, np.empty(0, self.dtype), "general"
            )
        if self.shape[0] != self.shape[1]:
            raise InvalidArgument(
                f"the matrix must be square, not {self.shape[0]} x {self.shape[1]}"
            )
        if preconditioner is None:
            preconditioner = "jacobi" if self._multiply is None else "none"

        self._precondition = preconditioner if callable(preconditioner) else None
        self._factors = preconditioner if isinstance(preconditioner, Factorization) else None
        if self._factors is None:
            self._lock, queue = threading.RLock(), open_device(device_for(device, gpu), threads)
        else:
            self._lock, queue = self._factors._lock, self._factors._queue
            if queue.id not in (device, device + ":0") and device != "auto":
                raise InvalidArgument(f"the preconditioner is on {queue.id}, not on {device}")
        self.device = queue.id
        self.report: _native.Report | None = None
        kind: Any = "function" if self._precondition or self._factors else preconditioner
        factors = None if self._factors is None else self._factors._native
        with self._lock:
            self._native = _native.Iteration(
                queue, self._method, matrix, self._multiply is not None, kind, factors, restart
            )

    def solve(
        self,
        b: Array,
        x0: Array = None,
        *,
        tolerance: float | None = None,
        max_iterations: int = 10000,
        callback: Callable[[int, float], object] | None = None,
    ) -> Array:
        """Solves for one vector until |b - Ax| <= tolerance |b|, or raises NotConverged.

        The default tolerance is 1e-10, or 1e-5 in single precision. A true result of
        callback(iteration, relative residual) stops it. `report` then has the history.
        """
        rhs = Vectors(b, "b")
        x = rhs.result(self.shape[1], self.dtype)
        if x0 is not None:
            guess = Vectors(x0, "x0")
            require_castable(guess.dtype, self.dtype)
            with rhs.library.current(x):
                x[...] = guess.array
        sides = rhs.readable(self.device, self.dtype), rhs.library.export(x)
        functions = _filling(self._multiply), _filling(self._precondition), callback
        with self._lock:
            try:
                self.report = self._native.solve(
                    *sides, x0 is not None, tolerance, max_iterations, *functions
                )
            except NotConverged as error:
                error.x = x
                raise
        return x


class CG(IterativeSolver):
    """For a Hermitian definite matrix."""

    _method = "cg"


class BiCGStab(IterativeSolver):
    """For a square matrix."""

    _method = "bicgstab"


class GMRES(IterativeSolver):
    """For a square matrix; restarted and flexible."""

    _method = "gmres"


class MINRES(IterativeSolver):
    """For a Hermitian matrix."""

    _method = "minres"
