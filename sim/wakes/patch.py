"""One square of a wake. It is at rest in the water, and is dragged along in whole cells as its body nears its rim."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.device import Floats
from ...kernels.host import wake_waves, waterline
from ..core.arrays import Array, smoothstep
from ..core.compiled import compiled
from ..core.controls import Controls
from ..core.parts import Part
from ..scene.body import BodySettings
from ..scene.wake import Wake
from ..surface.wake_frame import WakeFrame
from ..terrain.seabed import Seabed
from .immersion import Immersion

RIM = 14  # the cells in which waves die out
SHORTEST, HANDED_ON = (2.6, 4.5), (4.5, 8.0)  # wavelengths, in cells, between which a patch takes them up
LAYERS = 16
BRISK = 0.9  # the speed at which water starts to take in air, at life size
SLICK_LIFE = 120.0
SPREADING = 0.0015  # the diffusivity of a trail, over its body's size and speed


class Forcing(NamedTuple):
    """What drives a wake for one step. Places are in the water that a current carries."""

    immersed: Immersion
    centre: Array
    velocity: Array  # through the water
    carried: Array  # from those places to the scene's
    depth: float
    bluntness: float  # a factor on what it displaces, for the water that it drags along
    solved: float  # the share of its long waves that the solver makes
    handover: float
    settings: BodySettings
    controls: Controls
    position: Floats  # of the drawn surface's vertices


@cache
def _rings(size: int) -> tuple[Array, NDArray[np.int32]]:
    """The distinct wavenumbers of a patch, in radians a cell, and which each mode has."""
    modes = np.fft.fftfreq(size, 1 / size) ** 2
    squares, rings = np.unique(np.add.outer(modes, modes).round(), return_inverse=True)
    return np.maximum(np.sqrt(squares), 1e-3) * (math.tau / size), rings.reshape(size, size).astype(np.int32)


def slightness(extent: float, controls: Controls) -> float:
    """1 for a boat, and more for what is smaller, which drags less air down and throws finer spray."""
    return max(3 * controls.scale / extent, 1) ** 0.5


def _single(values: Any) -> NDArray[np.complex64]:
    return np.ascontiguousarray(values, np.complex64)  # NumPy 1 transforms in double precision


def _slid(values: Floats, moved: Any) -> Floats:
    found, size = np.zeros_like(values), values.shape[-1]
    to, source = ([slice(max(-sign * by, 0), max(size - sign * by, 0)) for by in moved] for sign in (1, -1))
    found[:, to[0], to[1]] = values[:, source[0], source[1]]
    return found


class Patch(Part):
    def __init__(self, wake: Wake, number: int, seabed: Seabed) -> None:
        self.grid, self.has_waves, self.seabed, self.extent = wake.grids[number], number < 2, seabed, wake.extent
        cell, size = self.grid
        self.waves, self.displaced = np.zeros((2, size, size), np.complex64)
        self.marks = np.zeros((3, size, size), np.float32)  # foam, slick and height
        self.shown = np.zeros((size, size, 4), np.float32)
        self.middle: Array = np.zeros(2)  # x and y
        self.carried: Array = np.zeros(2)
        self.margins = np.full((2, 2), float(RIM))  # the cells over which each side fades out
        self._leash = max((size / 2 - 2 * RIM) * cell - 0.6 * wake.extent, 0.0)
        self._k, self._rings = _rings(size)[0] / cell, _rings(size)[1]
        lengths = math.tau / self._k
        self._band = smoothstep(lengths / cell, *(HANDED_ON if number else SHORTEST))
        if not number and wake.grids[1:]:
            self._band *= 1 - smoothstep(lengths / wake.grids[1].cell, *HANDED_ON)
        self._viscosity = 0.006 * math.sqrt(cell**3)  # over the root of gravity. A sea soon scatters the shortest
        self._few_k = np.geomspace(self._k[1], self._k[-1], 24)

    @property
    def _corner(self) -> NDArray[np.int64]:
        return np.floor(self.middle / self.grid.cell).astype(np.int64) - self.grid.size // 2

    def _follow(self, centre: Array) -> NDArray[np.int64]:
        """Returns the rows and columns that it has moved."""
        before, ahead = self._corner, centre - self.middle
        self.middle = centre - ahead * min(self._leash / max(math.hypot(*ahead), 1e-12), 1)
        room = self.grid.size / 2 - np.outer(centre - self.middle, (-1, 1)) / self.grid.cell
        self.margins = np.maximum(0.55 * (room - 0.6 * self.extent / self.grid.cell), RIM)
        return (self._corner - before)[::-1]

    def fades(self, places: Array) -> Array:
        """How much of it shows, along x and along y. It fades out over the most room where its body has left that."""
        inside = (places - self.middle[:, None]) / self.grid.cell
        half, (low, high) = self.grid.size / 2 - 3, self.margins.T[:, :, None]
        return smoothstep((half + inside) / low, 0, 1) * smoothstep((half - inside) / high, 0, 1)

    def _displacing(self, forcing: Forcing) -> tuple[Any, Array]:
        """The spectrum of the body's map, and the factor on each ring for how deep it lies."""
        (cell, size), (top, bottom, place, _), depth = self.grid, forcing.immersed, forcing.depth
        shape, layers = np.zeros((size, size), np.float32), np.zeros(LAYERS)
        thickness = max(-float(bottom.min(initial=0)), 1e-6) / (LAYERS - 1)
        within = place / cell - np.append(self._corner, 0)
        compiled(wake_waves.displace)(top, bottom, within, 0.3 / cell, thickness, shape, layers)
        if (total := shape.sum()) < 1e-9:
            return np.zeros((size, size), np.complex64), 0 * self._k
        k, z = self._few_k[:, None], -thickness * np.arange(LAYERS)
        felt = (np.exp(k * z) - np.exp(-k * (z + 2 * depth))) / (k * (1 + np.exp(-2 * k * depth))) @ layers
        gains = np.interp(self._k, self._few_k, forcing.bluntness * felt / total) * self._band
        if forcing.solved:
            gains *= 1 - forcing.solved * np.exp(-0.5 * (self._k * forcing.handover) ** 2)
        rows, spectrum = np.flatnonzero(shape.any(axis=1)), np.zeros((size, size), np.complex64)
        spectrum[rows] = np.fft.fft(shape[rows])
        return _single(np.fft.fft(spectrum, axis=0)), gains

    def _spread(self, forcing: Forcing, seconds: float, moved: NDArray[np.int64]) -> None:
        gravity, settings, speed = forcing.controls.gravity, forcing.settings, math.hypot(*forcing.velocity)
        k, size = self._k, self.grid.size
        omega, loss = (
            np.sqrt(gravity * k * np.tanh(k * max(forcing.depth, 1e-6))),
            self._viscosity * gravity**0.5 * k * k,
        )
        turns = _single(np.exp(-0.5 * seconds * (loss + 1j * omega)))
        slides = _single(np.exp(np.outer(moved, np.arange(size)) * (1j * math.tau / size)))
        sailing = smoothstep(speed, 0, 0.5 * math.sqrt(gravity * self.grid.cell))
        factors = 1 + sailing * (np.array([settings.transverse, settings.arms]) - 1)
        heading = np.array([*forcing.velocity / max(speed, 1e-9), *factors], np.float32)
        (shape, gains), spectrum = self._displacing(forcing), _single(np.fft.fft2(self.waves))
        compiled(wake_waves.advance)(
            spectrum, self.displaced, shape, self._rings, turns, gains.astype(np.float32), slides, heading
        )
        self.waves = _single(np.fft.ifft2(spectrum))

    def _lines(self, forcing: Forcing, seconds: float, finer: "Patch | None") -> NDArray[Any]:
        (cell, size), lines = self.grid, np.zeros((2, self.grid.size), wake_waves.LINE)
        places, numbers = (self._corner[:, None] + np.arange(size)) * cell, np.arange(size)
        pace = math.hypot(*forcing.velocity) + math.sqrt(forcing.controls.gravity * cell)
        into = np.maximum(1 - np.minimum(numbers, numbers[::-1]) / RIM, 0)
        lines["kept"] = np.exp(-10 * pace * seconds / (RIM * cell) * into**2)
        lines["shown"], lines["finer"] = self.fades(places)[::-1], finer.fades(places)[::-1] if finer else 0
        for line, at, axis in zip(
            lines, (places + forcing.carried[:, None])[::-1], self.seabed.layout.axes, strict=True
        ):
            line["vertex"] = np.interp(at, axis, np.arange(len(axis))).round()
        return lines

    def start(self, forcing: Forcing) -> None:
        """On still water, which has already made room for the body."""
        self.middle, self.carried = forcing.centre.copy(), forcing.carried
        self.waves[:], self.marks[:], self.shown[:] = 0, 0, 0
        if self.has_waves:
            self._spread(forcing, 0.0, np.zeros(2, np.int64))
            self.waves[:] = 0

    def _whiten(self, marks: Floats, forcing: Forcing, seconds: float) -> None:
        controls, settings = forcing.controls, forcing.settings
        brisk = BRISK * math.sqrt(controls.scale) * slightness(self.extent, controls)
        place, amounts = self._corner * self.grid.cell, (settings.bow_wave, settings.trail, min(settings.slick, 1))
        numbers = np.array([(seconds, self.grid.cell, *place, controls.gravity, brisk, *amounts)], waterline.WHITENING)
        compiled(waterline.whiten)(forcing.immersed.stretches, numbers, marks)

    def _settling(self, forcing: Forcing, seconds: float) -> NDArray[Any]:
        cell, controls, settings = self.grid.cell, forcing.controls, forcing.settings
        pace = math.sqrt(controls.scale)
        takes_air = smoothstep(cell * controls.gravity / (BRISK * pace) ** 2, 0.1, 1.5)  # a ripple breaks with none
        numbers = dict(
            dt=seconds,
            cell=cell,
            breaking=min(0.6 * seconds * math.sqrt(controls.gravity / cell), 0.5),
            froth=min(0.8 * settings.bow_wave * takes_air, 1),
            spreading=min(SPREADING * self.extent * (math.hypot(*forcing.velocity) + pace) * seconds / cell**2, 0.2),
            foam_loss=seconds * slightness(self.extent, controls) ** 2 / controls.foam_life,
            slick_loss=min(seconds / (SLICK_LIFE * pace * max(settings.slick, 1)), 1),
        )
        return np.array([tuple(map(numbers.get, wake_waves.SETTLING.names or ()))], wake_waves.SETTLING)

    def move(self, forcing: Forcing, seconds: float, finer: "Patch | None") -> Callable[[], None]:
        """Returns the rest of the step, which changes nothing that another patch reads."""
        is_elsewhere = abs(forcing.centre - self.middle).max() > self._leash + 2 * RIM * self.grid.cell
        if is_elsewhere:
            self.start(forcing)
            return lambda: None
        moved, self.carried = self._follow(forcing.centre), forcing.carried
        return partial(self._step, forcing, seconds, finer, moved)

    def _step(self, forcing: Forcing, seconds: float, finer: "Patch | None", moved: NDArray[np.int64]) -> None:
        if self.has_waves:
            self._spread(forcing, seconds, moved)
        self._whiten(before := _slid(self.marks, moved), forcing, seconds)
        lines, settling = self._lines(forcing, seconds, finer), self._settling(forcing, seconds)
        compiled(wake_waves.settle)(
            self.waves, before, self.marks, lines, forcing.position, self.seabed.heights, settling, self.shown
        )

    def frame(self) -> WakeFrame:
        x, y = (self._corner * self.grid.cell + self.carried).tolist()
        return WakeFrame(self.shown, (y, x), self.grid)

    def state(self) -> dict[str, Any]:
        names = "waves", "displaced", "marks", "shown", "middle", "carried", "margins"
        return {name: getattr(self, name) for name in names}
