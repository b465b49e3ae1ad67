"""What a user is told when the GPU cannot serve. These run only where there is one."""

import gc
import weakref

import numpy as np
import pytest
from scenes import python, setup_for
from swashline.sim import DeviceError, InputError, SeaState, Simulation
from swashline.sim.core.devices import open_device
from swashline.sim.doctor import examine
from swashline.sim.playback.timeline import Timeline

pytestmark = pytest.mark.usefixtures("gpu")


def simulate(side, device="cuda"):
    simulation = Simulation(np.full((side, side), -4.0), 1.0, SeaState(0.5, 8.0), device=device)
    simulation.advance(0.5)
    return simulation


def test_an_old_driver_is_named_and_auto_takes_the_cpu(monkeypatch):
    from swashline.kernels.compute.cuda import context, target

    monkeypatch.setattr(target, "OLDEST_DRIVER", 99_000)  # so that the installed one is too old
    monkeypatch.setattr(context, "in_use", weakref.WeakSet())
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


def test_auto_takes_the_cpu_when_the_gpu_is_full_and_says_so(caplog):
    device = open_device("cuda")
    setup = setup_for(np.full((1200, 1200), -4.0), 1.0, SeaState(0.5, 8.0), warm_up=0.1)
    hog = device.zeros((device.free_memory() - (100 << 20)) // 4)
    for chosen in (simulate(1200, "auto").device, Timeline(setup).device):
        assert (chosen.kind, "GPU has too little memory" in chosen.note) == ("cpu", True)
    assert "runs on the CPU" in caplog.text
    del hog
    assert Timeline(setup).device.kind == "cuda"


_CONTEXTS = """
import numpy as np
from cuda.bindings import driver
from swashline.kernels.compute.cuda import context
from swashline.sim import SeaState, Simulation
for _ in range(2):
    simulation = Simulation(np.full((64, 64), -4.0), 1.0, SeaState(0.5, 8.0), device="cuda")
    simulation.advance(1.0)
    assert len(context.in_use) == 1
    assert int(driver.cuCtxGetCurrent()[1]) == 0
    assert driver.cuDevicePrimaryCtxGetState(0)[1:] == (0, 0)  # no flags, and not active
    del simulation
    assert not context.in_use
"""


def test_the_context_is_our_own_and_goes_with_the_last_water():
    done = python("-c", _CONTEXTS)
    assert done.returncode == 0, done.stderr
