"""What the flow carries and leaves behind: foam and its pattern, the tracer, wet ground."""

from collections.abc import Iterator

from ...kernels.compute.fields import swap
from ...kernels.compute.grid import Grid, Launch
from ...kernels.flow.foam import FoamParams, carry_foam
from ..core.parts import Part, Tick
from ..waves.ocean import Ocean
from .flow_fields import FlowFields

HEAVIEST_ROLLER = 0.045  # over the depth


class Foam(Part):
    def __init__(self, grid: Grid, flow: FlowFields, ocean: Ocean) -> None:
        self.grid, self.flow, self.ocean = grid, flow, ocean

    def prepare(self, tick: Tick) -> bool:
        controls = tick.controls
        self.grid.send(
            FoamParams(
                dt=tick.seconds,
                dx=self.ocean.cell,
                gravity=controls.gravity,
                roller=HEAVIEST_ROLLER * controls.dispersion,
                film=controls.film,
                scale=controls.scale,
                surf_speed=self.ocean.surf_speed(controls),
                foam_rate=1 / controls.foam_life,
                drying_rate=1 / controls.drying_time,
                settling_rate=1 / controls.tracer_life,
                stirring=controls.stirring * 3 / controls.foam_life,
            )
        )
        return True

    def launches(self) -> Iterator[Launch]:
        f = self.flow
        yield self.grid.launch(
            carry_foam,
            surface=f.surface,
            bed=f.bed,
            u=f.u,
            v=f.v,
            flux_x=f.flux_x,
            flux_y=f.flux_y,
            breaking=f.breaking,
            foam=f.foam,
            tracer=f.tracer,
            drift_x=f.drift_x,
            drift_y=f.drift_y,
            slip=f.slip,
            roller=f.roller,
            wet=f.wet,
            last_depth=f.last_depth,
            new_foam=f.foam.next,
            new_tracer=f.tracer.next,
            new_drift_x=f.drift_x.next,
            new_drift_y=f.drift_y.next,
            new_slip=f.slip.next,
            new_roller=f.roller.next,
        )
        swap(*f.carried)
