from typing import Any

import numpy as np

class DeviceInfo:
    id: str
    name: str
    features: str
    memory: int
    is_host: bool

def devices() -> list[DeviceInfo]: ...
def memory_in_use(device: str) -> int: ...
def cap_memory(device: str, size: int) -> None: ...

class Device:
    id: str
    @staticmethod
    def open(id: str, /) -> Device: ...
    @staticmethod
    def adopt(stream: int, id: str, /) -> Device: ...
    def set_threads(self, threads: int, /) -> None: ...

class Report:
    device: str
    method: str
    ordering: str
    factor_entries: int
    flops: float
    rank: int
    inertia: tuple[int, int, int] | None
    backward_error: float
    refinements: int
    iterations: int
    history: list[float]
    milliseconds: dict[str, float]

def try_symv(
    device: Device | None,
    a: object,
    x: object,
    y: object,
    alpha: complex,
    beta: complex,
    lower: bool,
    hermitian: bool,
    /,
) -> bool: ...

class Matrix:
    @staticmethod
    def make(
        format: str,
        rows: int,
        columns: int,
        first: np.ndarray[Any, Any],
        second: np.ndarray[Any, Any],
        values: np.ndarray[Any, Any],
        symmetry: str,
        /,
    ) -> Matrix: ...

def solve(
    a: Matrix,
    b: object,
    x: object,
    device: str,
    method: str,
    ordering: str,
    preconditioner: str,
    tolerance: float | None,
    max_iterations: int,
    threads: int,
) -> Report: ...

class Factorization:
    @staticmethod
    def make(
        device: Device,
        method: str,
        a: Matrix,
        ordering: str,
        permutation: list[int],
        singular_tolerance: float | None,
        regularization: list[float],
        refinements: int | None,
        threads: int,
    ) -> Factorization: ...
    def report(self) -> Report: ...
    def refactor_matrix(self, a: Matrix, /) -> Report: ...
    def refactor_values(self, values: object, /) -> Report: ...
    def solve(self, b: object, x: object, transpose: int, /) -> Report: ...
    def condition(self) -> float: ...
    def log_determinant(self) -> tuple[complex, float]: ...

class Iteration:
    def __init__(
        self,
        device: Device,
        method: str,
        a: Matrix,
        is_function: bool,
        preconditioner: str,
        factors: Factorization | None,
        restart: int,
    ) -> None: ...
    def solve(
        self,
        b: object,
        x: object,
        has_guess: bool,
        tolerance: float | None,
        max_iterations: int,
        multiply: object,
        precondition: object,
        callback: object,
    ) -> Report: ...
