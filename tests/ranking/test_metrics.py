import math

import pytest

from strive_desktop.ranking.metrics import compute_calibration_error, compute_rra


def test_calibration_errors_of_different_bins_do_not_cancel():
    assert compute_calibration_error([1, 0, 0, 0], [0.25] * 4) == 0
    assert compute_calibration_error([1, 0], [0.0, 1.0]) == 1


def test_rra_is_ratio_of_residual_areas():
    assert compute_rra(0.95, baseline_auc=0.9) == pytest.approx(0.5)
    assert math.isnan(compute_rra(0.95, baseline_auc=1))
