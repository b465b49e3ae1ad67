import numpy as np
import pytest
from scenes import setup_for
from swashline.sim.bake.frame_format import SURFACE_LAYERS
from swashline.sim.bake.job import Job
from swashline.sim.bake.packing import Packer
from swashline.sim.playback.snapshot import Snapshot
from swashline.sim.playback.timeline import Timeline
from swashline.sim.surface.frame import Frame


@pytest.mark.parametrize("shape", [(6, 6), (17, 35), (40, 64)])
def test_every_channel_comes_back_within_half_its_step(tmp_path, device, shape):
    setup = setup_for(np.full(shape, -1.0), closed=True, mode="INSTANT")
    surface, layout, chance = Timeline(setup, device).surface, setup.seabed.layout, np.random.default_rng(0)
    values = {
        name: chance.uniform(-0.7, 0.7, field.shape).astype(np.float32) for name, field in surface.outputs.items()
    }
    values["position"] += np.dstack(np.broadcast_arrays(*layout.rest, np.float32(0)))
    surface.hold(frame := Frame(**values))
    packer, cache = Packer(surface, tuple(SURFACE_LAYERS)), Job(tmp_path, setup, 1).cache
    cache.write(0, packer.pack(Snapshot(frame), packer.new_buffers())(), 0.0)
    errors = Frame(*(np.atleast_3d(abs(ours - theirs)) for ours, theirs in zip(frame, cache.read(0), strict=True)))
    for layer in SURFACE_LAYERS.values():
        for channel in layer.channels + layer.tiles:
            kept = np.s_[:-1:2, :-1:2] if channel in layer.tiles else np.s_[:, :]
            worst = getattr(errors, channel.attribute)[kept][..., channel.component].max() / channel.step_for(
                layout.cell
            )
            assert 0.3 < worst < 0.502, channel
