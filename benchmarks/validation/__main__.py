"""Rerun the validation: python -m benchmarks.validation [--plots FOLDER] [CASE ...]"""

import argparse
import sys
from pathlib import Path

from ..data import MissingDataError
from . import exact, laboratory, linear, surf

GROUPS = {
    "theory": (
        linear.standing_wave,
        linear.travelling_wave,
        linear.reflection,
        exact.ritter,
        exact.stoker,
        exact.thacker,
        exact.bump,
        exact.volume,
    ),
    "solitary": (laboratory.synolakis_low, laboratory.synolakis_breaking),
    "shoals": (laboratory.dingemans, laboratory.berkhoff),
    "surf": (laboratory.hansen_svendsen_plunging, laboratory.hansen_svendsen_spilling, laboratory.monai),
    "grid": (surf.steep_beach, surf.flat_beach, surf.barred_beach, surf.reefs),
}


def plot(panels, path):
    from matplotlib.figure import Figure

    rows = -(-len(panels) // 3)
    figure = Figure(figsize=(11, 2.3 * rows), layout="constrained")
    for index, panel in enumerate(panels):
        axes = figure.add_subplot(rows, 3, index + 1, title=panel.title)
        axes.plot(*panel.truth, "k.", markersize=3, label=panel.labels[1])
        axes.plot(*panel.model, linewidth=1.2, label=panel.labels[0])
        if index == 0 or panel.labels != panels[index - 1].labels:
            axes.legend()
    figure.savefig(path, dpi=80)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    names = [case.__name__ for cases in GROUPS.values() for case in cases]
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(names))
    parser.add_argument("--plots", type=Path, help="write plots to this folder")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(names):
        parser.error(f"no such case: {', '.join(unknown)}")
    missed = 0
    print("| Measure | Value | At most | |\n|---|---|---|---|")
    for group, cases in GROUPS.items():
        panels = []
        for case in (case for case in cases if case.__name__ in (options.cases or names)):
            try:
                result = case()
            except MissingDataError as error:
                print(f"| {case.__name__} | | | skipped: {error} |")
                continue
            for figure in result.figures:
                print(
                    f"| {figure.name} | {figure.value:.3g} | {figure.most:g} | {'' if figure.met else 'missed'} |",
                    flush=True,
                )
                missed += not figure.met
            panels += result.panels
        if options.plots and panels:
            options.plots.mkdir(parents=True, exist_ok=True)
            plot(panels, options.plots / f"validation-{group}.png")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
