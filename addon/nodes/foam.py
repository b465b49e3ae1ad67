"""The pattern of foam: a blanket of bubbles whose holes grow as it ages, until only threads are left."""

from typing import Any

from ...sim.whitewater.lace import HOLES, STEEPEST
from .builder import FLAT, Tree, Wire
from .shared import shared
from .tables import lace_lookup

# The tile's width at each of three sizes, how it is turned, and its share of the pattern.
LAYERS = {"Large": (16.0, 0.4, 0.46), "Middle": (3.3, 1.5, 0.4), "Fine": (0.6, 2.7, 0.14)}
SLIP_CYCLE = 0.55  # seconds, at life size. In a longer one, a rapid draws the copies out


@shared("Swashline Lace")
def _lace_group(name: str) -> Any:
    """One size of holes. Where the pattern slips, two copies take turns to make up the lost motion."""
    tree = Tree.group(name)
    place, slip, turn = tree.input("Place", "Vector"), tree.input("Slip", "Vector"), tree.input("Turn")
    width, angle = tree.input("Width"), tree.input("Angle")
    with tree.section("Two copies"):
        place, slip = (
            tree.node("ShaderNodeVectorRotate", one / width, rotation_type="Z_AXIS", Angle=angle)
            for one in (place, slip)
        )
        ages = [tree.math("FRACT", turn + start) - 0.5 for start in (0.0, 0.5)]
        first, second = (lace_lookup(tree, place - slip * age) for age in ages)
        share = tree.math("ABSOLUTE", ages[0]) * 2
    with tree.section("Blended, with no loss of contrast"):
        unlike = tree.ramp(tree.math("LENGTH", slip), 0, 0.5 / HOLES) * share * (1 - share)
        found = (tree.mix(first, second, share) - 0.5) * tree.math("INVERSE_SQRT", 1 - unlike * 2)
        lasting, east, north = found.xyz()
        slope = tree.vector(east, north) * (2 * STEEPEST / width)
        slope = tree.node("ShaderNodeVectorRotate", slope, rotation_type="Z_AXIS", Angle=angle, invert=True)
    return tree.finish(Lasting=lasting, Slope=slope, Films=tree.mix(first["Alpha"], second["Alpha"], share))


def _layers(tree: Tree, place: Wire, slip: Wire, turn: Wire, patches: Wire) -> tuple[Wire, Wire, Wire]:
    found = [tree.use(_lace_group(), place, slip, turn, *one[:2], label=name) for name, one in LAYERS.items()]
    coarser = (patches["Color"].xyz()[1] - 0.5) * 0.9  # some stretches have large holes, and some small
    changes: Any = coarser, 0 - coarser, 0.0
    shares = [one[2] + more for one, more in zip(LAYERS.values(), changes, strict=True)]
    lasting, slope = (
        sum((one[name] * share for one, share in zip(found[1:], shares[1:], strict=True)), found[0][name] * shares[0])
        for name in ("Lasting", "Slope")
    )
    return lasting, slope, found[-1]["Films"]


@shared("Swashline Foam Pattern")
def foam_group(name: str) -> Any:
    tree = Tree.group(name)
    place, grain_place = tree.input("Place", "Vector"), tree.input("Grain Place", "Vector")
    age, time = tree.input("Foam"), tree.input("Time")
    slip, turn = tree.input("Slip", "Vector", tip="How far the pattern falls behind in a turn"), tree.input("Turn")
    with tree.section("Holes of three sizes"):
        patches = tree.noise(place, 0.13, 2.0, 0.6, flat=True)
        bent = place + (patches["Color"] - 0.5) * 3.0
        lasting, slope, films = _layers(tree, bent, slip, turn + patches * 3, patches)
    with tree.section("Churned, where it is fresh"):
        fresh, grain = tree.ramp(age, 0.5, 0.95), tree.noise(grain_place + tree.vector(z=time * 0.9), 3.2, 4.5, 0.8)
        films = tree.mix(films, 0.8, tree.ramp(age, 0.7, 0.9))
        lasting = tree.mix(lasting, lasting * 0.4 + (grain - 0.5) * 1.6, fresh) + (patches - 0.5) * 0.55
    with tree.section("How much is left"):
        surplus = lasting - tree.remap(tree.math("POWER", age, 0.6), 0, 1, 0.48, -0.24)
        thickness, there = tree.ramp(surplus, -0.04, 0.3), tree.ramp(age, 0.01, 0.09)
        raft = tree.ramp(surplus, 0.0, 0.018) * tree.remap(thickness, 0, 1, 0.6, 1.0)
        raft = raft * tree.mix(films, tree.ramp(films, 0, 0.33, 0.35, 1), thickness)
        # Round each raft, bubbles are still rising.
        cover = tree.math("MAXIMUM", raft, tree.ramp(surplus, -0.22, 0.04) * (age * 0.3 + 0.04)) * there
    with tree.section("A rounded rim, and hollows that get less light"):
        churn = (grain["Color"] - 0.5) * tree.remap(age, 0.6, 1, 0.5, 2.6)
        rim = tree.ramp(surplus, 0, 0.09, 0.13, 0.018) * tree.ramp(surplus, -0.025, 0.0)
        relief = churn - slope * FLAT * (rim * (1 - fresh * 0.8))
        light = tree.remap(churn.xyz()[2], -0.42, 0.08, 0.58, 1.0) * tree.remap(films, 0.1, 0.9, 0.78, 1.0)
    return tree.finish(Cover=cover, Relief=relief, Patches=patches, Light=light)
