"""Gaussian expectations on a square lattice of the mean differences (m₁ − m₀, m₂ − m₀).

A sample of alternative 1 or 2 moves the point along an axis, and one of alternative 0 along the
diagonal. With two alternatives the second axis has one point. Lengths are in lattice steps.
"""

import math

import numpy as np

from rs_gym._support import Floats, Ints, inlined, kernel

_TAIL = 4.5  # standard deviations


@inlined
def _step_weights(sd: float) -> Floats:
    """A normal step as probabilities on the integers, with the right variance."""
    if sd < 0.8:
        return np.array([sd**2 / 2, 1 - sd**2, sd**2 / 2])
    reach = math.ceil(_TAIL * sd)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sd) ** 2)
    return weights / weights.sum()


@inlined
def _at(values: Floats, x: int, y: int) -> float:
    """The value at a point counted from the centre. Outside the lattice, alternatives that are far
    behind are moved up to its edge, which keeps the gap between the leaders."""
    half, half_y = values.shape[0] // 2, values.shape[1] // 2
    if half_y == 0:
        return values[half + min(max(x, -half), half), 0]
    if abs(x) > half or abs(y) > half:
        floor = max(x, y, 0) - half
        x, y = max(x, floor) - max(0, floor), max(y, floor) - max(0, floor)
    return values[half + x, half + y]


@inlined
def _add_along_line(values: Floats, weights: Floats, expected: Floats) -> None:
    """For two alternatives, where the usual inner loop would have one point."""
    padded = np.empty(values.size + weights.size, np.float32)
    for i in range(padded.size):
        padded[i] = values[min(max(i - weights.size // 2, 0), values.size - 1)]
    for k in range(weights.size):
        weight, source = np.float32(weights[k]), padded[k:]
        for i in range(expected.size):
            expected[i] += weight * source[i]


@kernel
def expected_everywhere(values: Floats, children: Ints, sds: Floats, q_values: Floats) -> None:
    """Fill `q_values[a]` with the mean of `values[children[a]]` after a step of `sds[a]`."""
    size, size_y = values.shape[1:]
    half, half_y = size // 2, size_y // 2
    q_values[:] = 0
    for action in range(children.size):
        child, q, weights = values[children[action]], q_values[action], _step_weights(sds[action])
        if size_y == 1:
            _add_along_line(child.ravel(), weights, q.ravel())
            continue
        for k in range(weights.size):
            step, weight = k - weights.size // 2, np.float32(weights[k])
            dx, dy = step * (action != 2), step * (action != 1)
            for i in range(size):
                low = high = 0
                if 0 <= i + dx < size and abs(dy) < size_y:
                    low, high = max(-dy, 0), size_y - max(dy, 0)
                    target, source = q[i, low:high], child[i + dx, low + dy : high + dy]
                    for j in range(high - low):
                        target[j] += weight * source[j]
                for j in range(low):
                    q[i, j] += weight * _at(child, i + dx - half, j + dy - half_y)
                for j in range(high, size_y):
                    q[i, j] += weight * _at(child, i + dx - half, j + dy - half_y)


@kernel
def expected_at(values: Floats, children: Ints, sds: Floats, points: Floats) -> Floats:
    """The same at points between the lattice's. Arrays have a row for each episode."""
    q_values = np.zeros(children.shape)
    for e in range(len(children)):
        x, y = math.floor(points[e, 0]), math.floor(points[e, 1])
        u, v = points[e, 0] - x, points[e, 1] - y
        # Each square is cut along its diagonal, as the kink where 1 and 2 tie runs that way.
        corner_x, corner_y = (1, 0) if u > v else (0, 1)
        for action in range(children.shape[1]):
            child, weights = values[children[e, action]], _step_weights(sds[e, action])
            for k in range(weights.size):
                step = k - weights.size // 2
                i, j = x + step * (action != 2), y + step * (action != 1)
                q_values[e, action] += weights[k] * (
                    (1 - max(u, v)) * _at(child, i, j)
                    + abs(u - v) * _at(child, i + corner_x, j + corner_y)
                    + min(u, v) * _at(child, i + 1, j + 1)
                )
    return q_values
