"""Sparse solvers, SYMV and HEMV, on the CPU or a GPU."""

from carya._direct import LDLT, LU, QR, Cholesky, Factorization, solve, solve_and_report
from carya._errors import (
    DeviceError,
    Error,
    InvalidArgument,
    NotConverged,
    NotPositiveDefinite,
    NumericalError,
    OutOfMemory,
    PivotError,
    SingularMatrix,
)
from carya._iterative import CG, GMRES, MINRES, BiCGStab, IterativeSolver
from carya._kernels import hemv, symv
from carya._native import DeviceInfo, Report, cap_memory, devices, memory_in_use

__all__ = [
    "CG",
    "GMRES",
    "LDLT",
    "LU",
    "MINRES",
    "QR",
    "BiCGStab",
    "Cholesky",
    "DeviceError",
    "DeviceInfo",
    "Error",
    "Factorization",
    "InvalidArgument",
    "IterativeSolver",
    "NotConverged",
    "NotPositiveDefinite",
    "NumericalError",
    "OutOfMemory",
    "PivotError",
    "Report",
    "SingularMatrix",
    "cap_memory",
    "devices",
    "hemv",
    "memory_in_use",
    "solve",
    "solve_and_report",
    "symv",
]
