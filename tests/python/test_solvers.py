import pickle

import numpy as np
import pytest
import scipy.sparse as sparse
import scipy.sparse.linalg

import carya


def laplacian(side):
    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
    return sparse.kronsum(line, sparse.kronsum(line, line), format="csr")


def check(a, x, b, tolerance=100):
    assert x.shape == (a.shape[1], *b.shape[1:])
    size = abs(a).sum(axis=1).max() * abs(x).max()
    assert abs(a @ x - b).max() <= tolerance * np.finfo(x.dtype).eps * size


def test_published_solution(device):
    x, report = carya.solve_and_report(laplacian(20), np.ones(8000), device=device)
    assert [x[0], x[1], x.max()] == pytest.approx(
        [0.666997357463, 1.00066138159, 24.58019372584], rel=1e-11
    )
    assert (report.method, report.inertia, report.device[:3]) == (
        "cholesky",
        (8000, 0, 0),
        device[:3],
    )
    assert set(report.milliseconds) == {"start", "analyze", "factor", "solve"}


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok", "dia", "bsr", "dense"])
def test_every_format(draw, form):
    a = sparse.csr_array(np.triu(draw((9, 9)), -1) + 5 * np.eye(9))
    b = draw(9)
    check(a, carya.solve(a.toarray() if form == "dense" else a.asformat(form), b), b)


def test_repeats_wide_indices_and_one_triangle():
    row, column = np.array([[1, 0, 1, 1], [1, 0, 0, 1]], np.int64)
    a = sparse.coo_array(([1, 2, 1, 2], (row, column)))
    assert carya.solve(a, [4, 7], symmetry="symmetric") == pytest.approx([1, 2])


@pytest.mark.parametrize("of_a", "fdFD")
@pytest.mark.parametrize("of_b", "fdFD")
def test_types_and_layouts(place, draw, of_a, of_b):
    a = sparse.csc_array(draw((12, 12), of_a) + 9 * np.eye(12, dtype=of_a))
    b = draw((24, 3), of_b)
    for part in lambda b: b[:12], lambda b: b[::2, 1]:
        x = place.get(carya.solve(a, part(place.put(b))))
        assert x.dtype == np.result_type(of_a, of_b)
        check(a, x, part(b))


def test_least_squares(place, draw):
    a, b = draw((9, 4)), draw(9)
    x = place.get(carya.solve(place.put(a), place.put(b)))
    assert x == pytest.approx(np.linalg.lstsq(a, b, rcond=None)[0])


def test_sparse_matrices_of_other_libraries(place):
    a, b = laplacian(4), np.ones(64)
    if place.name == "cupy":
        forms = [pytest.importorskip("cupyx.scipy.sparse").csr_matrix(a)]
    elif place.name == "torch":
        dense = place.put(a.toarray())
        forms = [dense.to_sparse_csr(), dense.to_sparse_csc(), dense.to_sparse_coo()]
    else:
        forms = [sparse.csr_matrix(a)]
    for form in forms:
        check(a, place.get(carya.solve(form, place.put(b))), b)
        assert carya.LU(form).device.startswith(place.device) or place.device == "cpu"


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_refactor_takes_a_tensors_values_in_their_order(draw, form):
    torch = pytest.importorskip("torch")
    a, b = draw((5, 5)), draw(5)
    tensor = getattr(torch.as_tensor(a), f"to_sparse_{form}")()
    lu = carya.LU(tensor)
    lu.refactor(2 * tensor.values())
    check(2 * a, lu.solve(b), b)


@pytest.mark.parametrize("kind", [carya.Cholesky, carya.LDLT, carya.LU, carya.QR])
def test_factorizations(place, draw, kind):
    a, b = laplacian(5), draw((125, 2), "D")
    factors = kind(a, device=place.device, ordering="nd")
    check(a, place.get(factors.solve(place.put(b))), b)
    factors.refactor(place.put(2 * a.data))
    check(2 * a, place.get(factors.solve(place.put(b.real))), b.real)
    factors.refactor(3 * a)
    assert factors.slogdet() == pytest.approx(np.linalg.slogdet(3 * a.toarray()))
    assert 1 < factors.condition() < 100
    assert (factors.report.ordering, factors.report.rank) == ("nd", 125)


def test_transposes(device, draw):
    a, b = draw((6, 6), "D"), draw(6, "D")
    lu = carya.LU(a, device=device, permutation=np.arange(6)[::-1])
    check(a.T, lu.solve(b, "T"), b)
    check(a.conj().T, lu.solve(b, "H"), b)


@pytest.mark.parametrize("kind", [carya.CG, carya.BiCGStab, carya.GMRES, carya.MINRES])
def test_iterations(place, draw, kind):
    a, b = laplacian(6), draw(216)
    single = carya.Cholesky(a.astype("f"), device=place.device)
    function = scipy.sparse.linalg.aslinearoperator(a)
    for matrix, preconditioner in (
        (a, None),
        (a, "ic0"),
        (a, single),
        (a, lambda r: r / 6),
        (function, None),
    ):
        solver = kind(matrix, preconditioner, device=place.device)
        x = solver.solve(place.put(b))
        check(a, place.get(x), b, 1e7)
        assert len(solver.report.history) == solver.report.iterations + 1 > 1
        solver.solve(place.put(b), x)
        assert solver.report.iterations == 0
    check(a, place.get(carya.solve(a, place.put(b), method=kind.__name__.lower())), b, 1e7)


def test_iterations_that_end_early(device):
    a, b = laplacian(6), np.ones(216)
    cg = carya.CG(a, device=device)
    reached = cg.solve(b, callback=lambda iteration, residual: iteration == 3)
    with pytest.raises(carya.NotConverged, match="iteration limit") as failure:
        cg.solve(b, max_iterations=3)
    assert failure.value.x == pytest.approx(reached)
    assert len(failure.value.history) == 4
    with pytest.raises(ZeroDivisionError) as raised:
        carya.CG(a, lambda r: 1 // 0, device=device).solve(b)
    kept = [value for entry in raised.traceback if entry.name == "fill" for value in entry.locals]
    assert kept and "y" not in kept


def test_memory_cap(device):
    a = laplacian(16)
    carya.cap_memory(device, carya.memory_in_use(device) + 100_000)
    try:
        with pytest.raises(MemoryError, match="needs about"):
            carya.Cholesky(a, device=device)
    finally:
        carya.cap_memory(device, 0)
    check(a, carya.Cholesky(a, device=device).solve(np.ones(4096)), np.ones(4096))


def test_errors(device):
    with pytest.raises(carya.NotPositiveDefinite) as failure:
        carya.Cholesky(np.diag([1, -1, 1]), device=device)
    assert pickle.loads(pickle.dumps(failure.value)).row == 1
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        carya.solve(np.ones((2, 2)), [1, 2], device=device)
    with pytest.raises(carya.DeviceError, match="abacus"):
        carya.solve(np.eye(2), [1, 2], device="abacus")
    a, lu = sparse.eye(2, format="csr"), carya.LU(np.eye(2), device=device)
    for cause, call in {
        "right-hand side is 3 x 1": lambda: carya.solve(a, np.ones(3)),
        "b is 3 x 1": lambda: lu.solve(np.ones(3)),
        "use one of: auto cholesky": lambda: carya.solve(a, [1, 1], method="guess"),
        "must be dense": lambda: carya.solve(a, a),
        "cannot compute": lambda: carya.solve(a, ["1", "1"]),
        "mask": lambda: carya.solve(a, np.ma.array([1, 1], mask=[0, 1])),
        "NaN|nan": lambda: carya.solve(a, [1, np.nan]),
        "no complex": lambda: lu.refactor([1j, 1]),
        "analysed pattern": lambda: lu.refactor(np.ones((2, 2))),
        "needs a sparse matrix": lambda: carya.CG(scipy.sparse.linalg.aslinearoperator(a), "ilu0"),
    }.items():
        with pytest.raises(ValueError, match=cause):
            call()
