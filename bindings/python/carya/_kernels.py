"""SYMV and HEMV."""

import numpy as np

from carya._arrays import Array, computing_type, libraries, taken
from carya._errors import InvalidArgument
from carya._native import try_symv


def symv(
    a: Array,
    x: Array,
    *,
    alpha: complex = 1,
    beta: complex = 0,
    out: Array = None,
    lower: bool = True,
) -> Array:
    """Returns alpha A x + beta out, in `out` if that is given, from one triangle of a symmetric A.

    x is a vector, or has a vector in each column. A GPU queues it on the current stream.
    """
    return _multiply(a, x, out, alpha, beta, lower, False)


def hemv(
    a: Array,
    x: Array,
    *,
    alpha: complex = 1,
    beta: complex = 0,
    out: Array = None,
    lower: bool = True,
) -> Array:
    """As `symv`, for a Hermitian A, whose diagonal is taken as real."""
    return _multiply(a, x, out, alpha, beta, lower, True)


def _multiply(
    a: Array, x: Array, out: Array, alpha: complex, beta: complex, lower: bool, hermitian: bool
) -> Array:
    of_a, of_x = libraries[type(a)], libraries[type(x)]
    a, x = of_a.wrap(a), of_x.wrap(x)
    if out is None and beta != 0:
        raise InvalidArgument("beta multiplies `out`, which is not given")
    y = of_x.empty(x, x.shape) if out is None else out
    of_y = libraries[type(y)]
    if (
        of_a is of_x is of_y
        and of_y.wrap(y) is y
        and try_symv(
            of_x.queue(x),
            of_a.export(a),
            of_x.export(x),
            of_y.export(y),
            alpha,
            beta,
            bool(lower),
            hermitian,
        )
    ):
        if out is not None:
            of_y.note_write(out)
        return y
    return _multiply_copies(a, x, out, alpha, beta, lower, hermitian)


def _multiply_copies(
    a: Array, x: Array, out: Array, alpha: complex, beta: complex, lower: bool, hermitian: bool
) -> Array:
    """For mixed types or libraries, odd strides and overlaps. A is copied only if it must be."""
    operands = [taken(array) for array in (a, x, out) if array is not None]
    if len({library.gpu(array) for library, array in operands}) > 1:
        raise InvalidArgument("a, x and out must be on one device")
    (of_a, a), (of_x, x) = operands[:2]
    dtype = computing_type(*(library.dtype(array) for library, array in operands))
    if alpha.imag != 0 or beta.imag != 0:
        dtype = np.result_type(dtype, np.complex64)
    of_y, y = operands[-1]
    if out is not None and not np.can_cast(dtype, of_y.dtype(y), "same_kind"):
        raise InvalidArgument(f"`out` is {of_y.dtype(y)}, and cannot hold a {dtype} result")
    x, y = of_x.packed(x, dtype), of_y.packed(y, dtype)

    def attempt(matrix: Array) -> bool:
        exported = of_a.export(matrix), of_x.export(x), of_y.export(y)
        for library, array in (of_a, matrix), (of_y, y):
            if library is not of_x:
                library.wait(array)
        return try_symv(of_x.queue(x), *exported, alpha, beta, bool(lower), hermitian)

    if not attempt(a) and not attempt(a := of_a.packed(a, dtype)):
        raise InvalidArgument("a, x and out must be in one kind of memory")
    if not of_a is of_x is of_y:  # Each library has a stream of its own.
        of_x.wait(x)
    if out is None:
        return y
    with of_y.current(y):
        out[...] = y
    return out
