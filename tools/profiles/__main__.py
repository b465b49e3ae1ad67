"""Compute the table of overturning waves that Swashline ships: python tools/profiles"""

from pathlib import Path

import numpy as np
from overturn import arc_lengths, curvature, overturn, touching, tube_of
from scipy.ndimage import gaussian_filter1d
from swashline.kernels.curl.bending import AGES, BAND, BEGINS_AT, ENDS_AT, FIRST_PSI, LANDS_AT, PLACES, PSI_STEP, TIP
from swashline.sim.core.arrays import smoothstep
from swashline.sim.waves.profiles import FILE, STEPS

WAVES = ((0.6, 0.45), (0.6, 0.4), (0.6, 0.371), (0.6, 0.3))  # for each kind: its height, and the shelf's depth
PLACE = np.linspace(-BAND, BAND, int(PLACES), dtype=float)
AGE = np.linspace(BEGINS_AT, ENDS_AT, int(AGES), dtype=float)


def _even(points, *others, count=2400):
    arcs = arc_lengths(points)
    return [np.interp(np.linspace(0, arcs[-1], count), arcs, values) for values in (points, *others)]


def _scaled(moment, age):
    """In units of its height, with 0 where the solver's front would be. That runs ahead once the wave has pitched."""
    points, height = moment.points, moment.points.imag.max()
    near_top = np.maximum(points.imag - 0.9 * height, 0) * np.gradient(arc_lengths(points))
    points = (points - np.average(points.real, weights=near_top)) / height - 0.55 - 0.25 * smoothstep(age, 0, 2)
    kept = abs(points.real) < BAND + 1
    return _even(points[kept], moment.velocity[kept] / height**0.5)


def _tip_of(points):
    bend = np.maximum(gaussian_filter1d(curvature(points), 3), 0) * (abs(points.real) < 2)
    return np.average(np.arange(len(points)), weights=bend**6)


def _across_band(points, tip):
    """The fractional index that each place takes. They crowd at the tip, so that a coarse mesh shows no teeth there."""
    indices, found = np.arange(len(points)), np.empty(len(PLACE))
    for side in (-1, 1):
        end = np.interp(side * BAND, np.maximum.accumulate(points.real), indices)
        share = np.linspace(0, 1, 400)
        travelled = np.cumsum(0.12 + smoothstep(share, 0, 0.55)) - 0.12
        chosen = side * (PLACE - TIP) >= 0
        wanted = (PLACE[chosen] - TIP) / (side * BAND - TIP)
        found[chosen] = tip + (end - tip) * np.interp(wanted, share, travelled / travelled[-1])
    return found


def _thickness(points):
    """The way through the water, straight in from each point. It is long where that never comes out."""
    inward = -1j * np.gradient(points) / abs(np.gradient(points))
    others = (points - points[:, None]) / inward[:, None]
    crossing = (others.imag[:, 1:] * others.imag[:, :-1] < 0) & (others.real[:, 1:] > 1e-3)
    return np.minimum(np.where(crossing, others.real[:, 1:], np.inf).min(axis=1), 4)


def _collapsed(points, velocity, since):
    """Potential flow ends at the impact. After it, the core of a splash rises, and the tube closes from its throat."""
    tip, landing = touching(points)
    points, velocity, indices = points.copy(), velocity.copy(), np.arange(len(points))
    at, closing = points[landing], smoothstep(since, 0.9, 2.3)
    points[tip:landing] += 0.97 * closing * (at + 0.1j * closing - points[tip:landing])
    points -= 0.05j * smoothstep(since, 0, 0.3) * np.exp(-(((indices - tip) / 60) ** 2))
    width = 1.0 + 0.45 * since
    across = np.clip((points.real[landing:] - at.real) / width, 0, 1)
    mound = np.sin(np.pi * across**0.7) ** 0.8 * smoothstep(across, 0, 0.1) * smoothstep(-across, -1, -0.85)
    rise = (
        (0.62 - 0.5 * at.imag)
        * smoothstep(since, -0.15, 1.0)
        * smoothstep(since, 0, 0.1)
        * (1 - 0.1 * smoothstep(since, 1.3, 3))
    )
    points[landing:] += rise * mound * (1j + 0.15)
    velocity[landing:] += mound * (1.2 + 1j * (1 - since).clip(-0.6, 1)) * smoothstep(since, 0, 0.2)
    # The valley between the lip and the splash fills.
    filling = smoothstep(since, 0.3, 1.8) * np.exp(-(((points.real - at.real) / 0.55) ** 2))
    points += 1j * filling * np.maximum(0.62 - points.imag, 0)
    whitened = np.zeros(len(points))
    whitened[landing:] = smoothstep(-across, -1, -0.85) * smoothstep(since, 0, 0.2)
    whitened[tip:landing] = np.maximum(
        closing, smoothstep(since, 0, 0.6) * smoothstep(indices[tip:landing], landing - 200, landing)
    )
    return points, velocity, whitened


def _row(points, velocity, tip, age, tube, whitened=0.0):
    """The three panels at one age. `tube` is the cavity's width at the impact."""
    indices = np.arange(len(points))
    arcs = arc_lengths(points)
    from_tip, since = arcs - np.interp(tip, indices, arcs), age - LANDS_AT
    feather = 0.5 * smoothstep(age, -0.6, 0.1) + 0.4 * smoothstep(age, 0.1, 1.2)
    reach = np.where(
        from_tip < 0,
        0.2 + 0.4 * smoothstep(age, 0, LANDS_AT) + 1.1 * max(since, 0),
        0.12 + 0.3 * smoothstep(age, 0, 2),
    )
    white = np.maximum((feather + 0.1 * smoothstep(since, 0, 0.5)) * np.exp(-((from_tip / reach) ** 2)), whitened)
    chosen = _across_band(points, tip)
    at, flow, white, from_tip, arcs = (
        np.interp(chosen, indices, part) for part in (points, velocity, white, from_tip, arcs)
    )
    throat = from_tip[np.where(PLACE > TIP, at.real, np.inf).argmin()]
    round_tube, thickness = np.clip(from_tip / (2.1 * throat + 0.05), 0, 1), _thickness(at)
    widening = np.sin(np.pi * round_tube) * (1 - 0.8 * np.exp(-(((round_tube - 0.5) / 0.14) ** 2)))
    widening *= 0.3 * tube * smoothstep(age, 0.2, LANDS_AT) * (1 - smoothstep(since, 0.9, 2))
    inward = -1j * np.gradient(at) / abs(np.gradient(at))
    hollow = gaussian_filter1d(inward * np.minimum(widening, 0.2 * thickness), 1)
    clear = smoothstep(-abs(PLACE), -BAND, -2.8) * (1 - smoothstep(since, np.where(PLACE > TIP, 0.7, 0), 1.6))
    thickness = np.minimum(
        thickness,
        0.45 * abs(from_tip)
        + 4 * (1 - smoothstep(age, -0.3, 0.6)) ** 3
        + 4 * smoothstep(since, 0, 1) ** 2
        + 9 * smoothstep(abs(from_tip), 0.5, 3),
    )
    carried = (arcs - arcs[0]) / np.ptp(arcs) * 2 * BAND - BAND - PLACE
    thickness = np.exp(gaussian_filter1d(np.log(thickness + 0.005), 2))
    columns = at.real - PLACE, at.imag, hollow.real, hollow.imag, white, clear, thickness, carried, flow.real, flow.imag
    return np.vstack([*columns, np.zeros((2, len(PLACE)))])


def _widened(rows, area):
    """Steep slopes give tubes smaller than the published fit, so those are hollowed out to it."""
    landed = rows[abs(AGE - LANDS_AT).argmin()]
    shape, hollow = PLACE + landed[0] + 1j * landed[1], landed[2] + 1j * landed[3]
    plain, hollowed = (tube_of(_even(shape + share * hollow)[0])[0] for share in (0, 0.3))
    rows[:, :2] += max(0.3 * (area - plain) / (hollowed - plain), 0) * rows[:, 2:4]
    return rows


def kind(moments, psi):
    """[age, member, place]"""
    times = np.array([moment.time for moment in moments])
    upright = next(moment.time for moment in moments if (np.diff(moment.points.real) < 0).any())
    landed, rows = _scaled(moments[-1], LANDS_AT), []
    area, aspect = tube_of(landed[0])
    tube = (area * aspect / 0.693) ** 0.5
    for age in AGE:
        if age > LANDS_AT + 1e-6:
            points, velocity, whitened = _collapsed(*landed, age - LANDS_AT)
            rows.append(_row(points, velocity, _tip_of(landed[0]), age, tube, whitened))
        else:
            points, velocity = _scaled(
                moments[abs(times - upright - age / LANDS_AT * (times[-1] - upright)).argmin()], age
            )
            rows.append(_row(points, velocity, _tip_of(points), age, tube))
    early = gaussian_filter1d(rows, 1.0, axis=0, mode="nearest")  # the nearest moment is a little early or late
    return _widened(early + smoothstep(AGE, 0.6, 1.2)[:, None, None] * (rows - early), 5.319 * psi - 0.043)


def save(kinds):
    table = (
        np.array(kinds)
        .reshape(len(kinds) * len(AGE), 3, 4, -1)
        .transpose(0, 1, 3, 2)
        .reshape(len(kinds) * len(AGE), -1, 4)
    )
    np.savez_compressed(FILE, steps=np.diff(np.round(table * STEPS).astype(np.int16), axis=1, prepend=np.int16(0)))


if __name__ == "__main__":
    kinds = []
    for number, (height, shelf) in enumerate(WAVES):
        psi = FIRST_PSI + number * PSI_STEP
        moments = overturn(height, psi * height**0.25, shelf)
        area, aspect = tube_of(moments[-1].points / moments[-1].points.imag.max())
        print(f"psi {psi:.3f}: area {area:.3f}, and width over length {aspect:.3f}, before any widening")
        kinds.append(kind(moments, psi))
    save(kinds)
    print(f"Wrote {Path(FILE).name}")
