import numpy as np
import pytest

import carya


def whole(a, lower, hermitian):
    half = np.tril(a, -1) if lower else np.triu(a, 1)
    diagonal = a.diagonal().real if hermitian else a.diagonal()
    return half.astype(complex) + (half.conj() if hermitian else half).T + np.diag(diagonal)


def check(actual, expected):
    assert actual.shape == expected.shape
    assert np.abs(actual - expected).max(initial=0) <= 100 * np.finfo(actual.dtype).eps


@pytest.mark.parametrize("dtype", "efdFD")
@pytest.mark.parametrize("lower", [True, False])
@pytest.mark.parametrize("function", [carya.symv, carya.hemv])
def test_any_layout(place, draw, dtype, lower, function):
    a, x, y = draw((40, 40), dtype), draw((40, 6), dtype), draw((40, 6), dtype)
    matrices = [lambda a: a[:19, :19], lambda a: a.T[1:20, 2:21], lambda a: a[1:39:2, 2::2]]
    vectors = [lambda v: v[:19, 0], lambda v: v[:19, :3], lambda v: v[2::2, ::2]]
    if place.name != "torch":
        matrices.append(lambda a: a[18::-1, 18::-1])
        vectors.append(lambda v: v[18::-1, 1])
    for matrix in matrices:
        for part in vectors:
            product = whole(matrix(a), lower, function is carya.hemv) @ part(x)
            operands = matrix(place.put(a)), part(place.put(x))
            result = place.get(function(*operands, lower=lower))
            assert result.dtype == dtype or (dtype, result.dtype) == ("e", "f")
            check(result.astype(dtype), product)
            room, expected = place.put(y), y.astype(complex)
            out = part(room)
            assert function(*operands, alpha=0.5, beta=2, out=out, lower=lower) is out
            part(expected)[...] = 0.5 * product + 2 * part(y)
            check(place.get(room), expected)


def test_out_may_overlap(place, draw):
    a, x = draw((30, 30)), draw(31)
    room = place.put(x)
    carya.symv(place.put(a), room[:30], out=room[1:])
    check(place.get(room)[1:], whole(a, True, False) @ x[:30])
    if place.name != "torch":
        room = place.put(x)
        carya.symv(place.put(a), room[29::-1], out=room[1:])
        check(place.get(room)[1:], whole(a, True, False) @ x[29::-1])


def test_types_mix(place, draw):
    a, x = draw((5, 5), "f"), draw(5, "D")
    check(place.get(carya.symv(place.put(a), place.put(x))), whole(a, True, False) @ x)
    ones = place.put(np.ones((2, 2), int))
    assert place.get(carya.hemv(ones, ones[0], alpha=1j)).tolist() == [2j, 2j]
    assert place.get(carya.symv(ones[:0, :0], ones[0, :0])).shape == (0,)


def test_what_numpy_can_read():
    assert carya.symv([[2, 0], [1, 3]], [1, 2]).tolist() == [4, 7]
    assert carya.symv(np.broadcast_to(2.0, (2, 2)), np.broadcast_to(1.0, 2)).tolist() == [4, 4]
    assert carya.symv(np.eye(2).astype(">f8"), np.arange(2.0).astype(">f8")).tolist() == [0, 1]
    unaligned = np.zeros(17, np.uint8)[1:].view(float)
    unaligned[:] = 3
    assert carya.symv(np.eye(2), unaligned).tolist() == [3, 3]


def test_misuse(place):
    a, x = place.put(np.eye(3)), place.put(np.ones(3))
    for cause, call in {
        "A is 3 x 3, x is 2 x 1": lambda: carya.symv(a, x[:2]),
        "two dimensions": lambda: carya.symv(x, x),
        "not given": lambda: carya.symv(a, x, beta=1),
        "cannot hold": lambda: carya.symv(a, x, alpha=1j, out=x + 0),
    }.items():
        with pytest.raises(carya.InvalidArgument, match=cause):
            call()
    if place.device == "cuda":
        with pytest.raises(ValueError, match="one device"):
            carya.symv(np.eye(3), x)


def test_torch_pending_conjugation(place, draw):
    if place.name != "torch":
        pytest.skip("only PyTorch defers it")
    a, x = draw((4, 4), "D"), draw(4, "D")
    out = place.put(0 * x).conj()
    carya.hemv(place.put(a).conj(), place.put(x).conj(), out=out)
    check(place.get(out), whole(a.conj(), True, True) @ x.conj())
    with pytest.raises(ValueError, match="gradients"):
        carya.hemv(place.put(a).requires_grad_(), place.put(x))


def test_autograd_sees_a_write_to_out():
    torch = pytest.importorskip("torch")
    weights, out = torch.ones(3, requires_grad=True), torch.zeros(3)
    loss = (weights * out).sum()
    carya.symv(torch.eye(3), torch.ones(3), out=out)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_libraries_on_streams_of_their_own(draw):
    cupy, torch = map(pytest.importorskip, ("cupy", "torch"))
    a, x = draw((3000, 3000), "f"), draw(3000)
    out = cupy.zeros(3000)
    with torch.cuda.stream(torch.cuda.Stream()):
        carya.symv(cupy.array(a), torch.as_tensor(x, device="cuda"), out=out)
    np.testing.assert_allclose(out.get(), whole(a.astype("d"), True, False) @ x, atol=1e-10)


def test_a_graph_outlasts_many_streams(draw):
    cupy = pytest.importorskip("cupy")
    a, x = draw((3000, 3000)), draw(3000)
    operands, out = (cupy.array(a), cupy.array(x)), cupy.zeros(3000)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        carya.symv(*operands)
        stream.begin_capture()
        carya.symv(*operands, out=out)
        graph = stream.end_capture()
    for _ in range(70):
        with cupy.cuda.Stream():
            carya.symv(*operands)
    graph.launch()
    np.testing.assert_allclose(out.get(), whole(a, True, False) @ x, atol=1e-10)
