"""The errors that Carya raises. Their details have defaults, which lets them be pickled."""

from collections.abc import Sequence
from typing import Any

import numpy as np


class Error(Exception):
    """The base of all the others."""


class InvalidArgument(Error, ValueError):
    """Sizes, indices, values or devices do not fit the call."""


class DeviceError(Error, RuntimeError):
    """A device is absent, has failed, or lacks the operation."""


class OutOfMemory(DeviceError, MemoryError):
    """The device lacks the memory, and stays usable."""


class NumericalError(Error, np.linalg.LinAlgError):
    """The method cannot give a right answer for this input."""


class PivotError(NumericalError):
    """A numerical failure that shows at `row`."""

    def __init__(self, message: str, row: int = -1) -> None:
        super().__init__(message)
        self.row = row


class NotPositiveDefinite(PivotError):
    """Cholesky met a pivot that is not positive."""


class SingularMatrix(PivotError):
    """Singular, exactly or to working precision after scaling."""


class NotConverged(NumericalError):
    """`history` has the relative residuals. An IterativeSolver also leaves its last `x`."""

    def __init__(self, message: str, history: Sequence[float] = ()) -> None:
        super().__init__(message)
        self.history = history
        self.x: Any = None
