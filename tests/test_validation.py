import pytest
from scenes import ROOT, python

from benchmarks.validation import exact, laboratory, linear, surf

QUICK = [linear.standing_wave, linear.travelling_wave]
QUICK += [exact.ritter, exact.stoker, exact.thacker, exact.bump, exact.volume]
QUICK += [laboratory.synolakis_low, laboratory.synolakis_breaking, laboratory.dingemans]
QUICK += [laboratory.hansen_svendsen_plunging, laboratory.hansen_svendsen_spilling]
SLOW = [linear.reflection, surf.steep_beach, surf.flat_beach, surf.barred_beach, surf.reef]
CASES = QUICK + [pytest.param(case, marks=pytest.mark.slow) for case in SLOW]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)
def test_case_meets_its_targets(case):
    figures = case().figures
    assert figures
    assert [figure for figure in figures if not figure.met] == []


@pytest.mark.parametrize("module", ["benchmarks.speed", "benchmarks.validation"])
def test_the_benchmarks_start(module):
    assert "usage" in python("-m", module, "--help", cwd=ROOT).stdout
