"""Measure and compare rendered images."""

import os
import re
from pathlib import Path

import numpy as np
from PIL import Image

FAILURE_DIRECTORY = Path(__file__).parent.parent / "failures"

# For scale: no antialiasing scores 1.9 or more, a 3% error in length 2.5, and a 7% error in alpha 3.8.
DEFAULT_TOLERANCE = 1.3


def get_lit_mask(image, background=(0, 0, 0)):
    """Return a mask of the pixels that differ from `background` by more than 2 in any color channel."""
    return np.abs(image[..., :3].astype(int) - background).max(axis=2) > 2


def get_image_difference(actual, expected, background=(0, 0, 0)):
    """Return the mean absolute color difference over the pixels that are lit in either image."""
    mask = get_lit_mask(actual, background) | get_lit_mask(expected, background)
    assert mask.any(), "both images are empty"
    return np.abs(actual[..., :3].astype(int) - expected[..., :3])[mask].mean()


def get_max_difference(actual, expected):
    """Return the largest absolute difference in any channel of any pixel."""
    return np.abs(actual.astype(int) - expected).max()


def assert_images_close(actual, expected, background=(0, 0, 0), tolerance=DEFAULT_TOLERANCE):
    """Fail if the image difference exceeds `tolerance`, and save actual, expected and error side by side."""
    difference = get_image_difference(actual, expected, background)
    if difference > tolerance:
        FAILURE_DIRECTORY.mkdir(exist_ok=True)
        path = FAILURE_DIRECTORY / (re.sub(r"\W+", "_", os.environ["PYTEST_CURRENT_TEST"]) + ".png")
        actual_rgb = actual[..., :3]
        expected_rgb = expected[..., :3]
        error = np.minimum(np.abs(actual_rgb.astype(int) - expected_rgb) * 8, 255).astype(np.uint8)
        Image.fromarray(np.hstack([actual_rgb, expected_rgb, error]).astype(np.uint8)).save(path)
        raise AssertionError(f"image difference {difference:.2f} exceeds tolerance {tolerance}: see {path}")


def sum_brightness(image):
    """Return the sum of the color channels of all pixels."""
    return int(image[..., :3].sum())


def get_brightness_centroid(image):
    """Return the brightness-weighted mean (x, y), in pixels from the bottom left."""
    weights = image[::-1, :, :3].sum(axis=2, dtype=float)
    rows, columns = np.indices(weights.shape) + 0.5
    return np.array([(columns * weights).sum(), (rows * weights).sum()]) / weights.sum()


def get_lit_bounds(image):
    """Return (left, bottom, right, top) of the lit pixels, in pixels from the bottom left."""
    rows, columns = get_lit_mask(image)[::-1].nonzero()
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
