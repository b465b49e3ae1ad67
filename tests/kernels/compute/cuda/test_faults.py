"""What a user is told when the GPU cannot serve. These run only where there is one."""

import gc

import numpy as np
import pytest
from swashline.sim import DeviceError, InputError, SeaState, Simulation
from swashline.sim.core.devices import open_device
from swashline.sim.doctor import examine

pytestmark = pytest.mark.usefixtures("gpu")


def simulate(side, device="cuda"):
    simulation = Simulation(np.full((side, side), -4.0), 1.0, SeaState(0.5, 8.0), device=device)
    simulation.advance(0.5)
    return simulation


def test_an_old_driver_is_named_and_auto_takes_the_cpu(monkeypatch):
    from swashline.kernels.compute.cuda import backend as cuda

    monkeypatch.setattr(cuda, "OLDEST_DRIVER", 99_000)  # so that the installed one is too old
    cuda._open_gpu.cache_clear()
    with pytest.raises(DeviceError, match=r"too old\. Install version"):
        simulate(32)
    assert simulate(32, "auto").device.kind == "cpu"
    assert any("too old" in text for _, text, _ in examine())


def test_a_full_gpu_is_named_and_a_retry_works():
    device = open_device("cuda")
    hog = device.zeros((device.free_memory() - (200 << 20)) // 4)
    with pytest.raises(InputError, match=r"GB free\. Raise the cell size"):
        simulate(2048)
    with pytest.raises(DeviceError, match=r"out of memory\. Raise the cell size"):
        device.zeros(1 << 28)
    del hog
    assert simulate(2048).steps > 0


def test_a_deleted_simulation_gives_its_gpu_memory_back():
    device = simulate(2048).device
    gc.collect()
    before, simulation = device.free_memory(), simulate(2048)
    assert before - device.free_memory() > 400e6
    del simulation
    assert before - device.free_memory() < 8e6
