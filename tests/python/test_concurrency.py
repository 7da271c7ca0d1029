"""Threads, signals and streams."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse
from test_solvers import check, laplacian

import carya


def interrupt_soon(seconds):
    """Another thread sends the signal, which it can only do if the call has released the GIL."""
    timer = threading.Timer(seconds, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    return timer


@pytest.fixture(autouse=True)
def pythons_handler():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_ends_an_endless_iteration(device):
    """Restarted GMRES needs millions of steps for a long chain."""
    a = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(10**5, 10**5))
    solver = carya.GMRES(a, device=device)
    interrupt_soon(0.2)
    with pytest.raises(KeyboardInterrupt):
        solver.solve(np.ones(10**5), max_iterations=10**15)


def test_ctrl_c_leaves_no_half_made_factors():
    a = laplacian(45)
    factors = carya.LU(a, device="cpu", threads=1)
    interrupt_soon(0.05)
    with pytest.raises(KeyboardInterrupt):
        factors.refactor(a.data)
    with pytest.raises(ValueError, match="no factors"):
        factors.solve(np.ones(a.shape[0]))


def test_a_handler_that_raises_nothing_lets_the_call_finish():
    seen = []
    signal.signal(signal.SIGINT, lambda *_: seen.append(True))
    a, b = laplacian(35), np.ones(35**3)
    timer = interrupt_soon(0.03)
    check(a, carya.solve(a, b, device="cpu", threads=1), b)
    timer.join()
    assert seen == [True]


def test_threads_share_a_factorization(device, draw):
    a, sides = laplacian(10), [draw(1000) for _ in range(16)]
    factors, dense = carya.Cholesky(a, device=device), a.toarray()

    def work(b):
        return carya.symv(dense, factors.solve(b))

    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(work, sides)), [work(b) for b in sides])


def test_work_keeps_the_order_of_the_current_stream(place):
    if place.device != "cuda":
        pytest.skip("the host has no streams")
    library, n = place.module, 4096
    a, busy = place.put(np.eye(n)), place.put(np.ones((n, n)) / n)
    x, y = place.put(np.zeros(n)), place.put(np.zeros(n))
    factors = carya.Cholesky(laplacian(16), device="cuda")
    expected = factors.solve(np.ones(n))
    is_torch = place.name == "torch"
    stream = library.cuda.Stream() if is_torch else library.cuda.Stream(non_blocking=True)
    with library.cuda.stream(stream) if is_torch else stream:
        for step in range(1, 4):
            x[...] = (busy @ busy @ busy)[0] * n * step
            carya.symv(a, x, out=y)
            assert place.get(y + 1) == pytest.approx(step + 1)
            x[...] = (busy @ busy @ busy)[0] * n * -step
            assert place.get(factors.solve(x)) == pytest.approx(-step * expected)
