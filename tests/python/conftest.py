import os
from dataclasses import dataclass

import numpy as np
import pytest

import carya

HAS_GPU = any(device.id.startswith("cuda") for device in carya.devices())


@dataclass
class Place:
    """A library's arrays on one device."""

    name: str
    device: str
    module: object

    def put(self, array):
        if self.name == "torch":
            return self.module.as_tensor(array.copy(order="K"), device=self.device)
        return self.module.array(array, order="K")

    def get(self, array):
        assert isinstance(array, type(self.put(np.zeros(1))))
        if self.name == "torch":
            assert array.device.type == self.device
            return array.numpy(force=True)
        return array.get() if self.name == "cupy" else array


def need(device):
    if device == "cuda" and not HAS_GPU:
        assert os.environ.get("CARYA_REQUIRE_DEVICE") != "cuda"
        pytest.skip("there is no GPU")
    return device


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return need(request.param)


@pytest.fixture(params=["numpy-cpu", "torch-cpu", "torch-cuda", "cupy-cuda"])
def place(request):
    name, device = request.param.split("-")
    return Place(name, need(device), pytest.importorskip(name))


@pytest.fixture
def draw():
    generator = np.random.default_rng(1)

    def draw(shape, dtype=np.float64):
        real, imaginary = generator.uniform(-1, 1, (2, *np.atleast_1d(shape)))
        return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)

    return draw
