"""What the runs say of each design's gap to the leader, as features that have no scale or origin.

A gap's variance is that of each row's influence on it, so pairs count only where they exist, and
no two designs need have the same noise or correlation. Whatever is summed over designs gives no
weight to one far behind.
"""

from typing import NamedTuple

import numpy as np

from rs_agents.study.model.levels import Levels
from rs_gym._support import Floats, Ints, inlined, kernel
from rs_gym._support.vectormath import log

_PSEUDO_RUNS = 3.0  # of the typical noise, in each gap's variance
_OUT_OF_REACH = 400.0  # twenty deviations, squared: a steady design there is a fixed penalty
_LARGEST = 1e4  # of a feature, before it is squashed


class _Own(NamedTuple):
    """The features of a design, beside the leader. A z is a gap over a standard error."""

    runs: int = 0
    is_single: int = 1
    count_ratio: int = 2
    rank: int = 3
    place: int = 4
    z: int = 5
    z_by_typical_noise: int = 6
    z_by_own_noise: int = 7
    z_unpaired: int = 8
    effect_size: int = 9
    gap_noise_ratio: int = 10
    plain_noise_ratio: int = 11
    gap_skew: int = 12
    largest_row_share: int = 13
    plain_skew: int = 14
    tied_share: int = 15
    sign_test: int = 16
    slope_excess: int = 17
    luck_left_in: int = 18
    is_reference: int = 19
    pairing_gain: int = 20
    z_of_delta: int = 21
    dominated_runs: int = 22  # its losses, if it never beat the leader on a row
    has_won: int = 23
    is_steady: int = 24  # always one value, which is not a bound that the leader also meets


class _Shared(NamedTuple):
    """The features of a study. The contenders' mean of each own feature follows them."""

    slope: int = 0
    shared_noise: int = 1
    freedom: int = 2
    leader_count: int = 3
    leader_noise_ratio: int = 4
    leader_skew: int = 5
    contenders: int = 6
    within_a_tenth: int = 7  # designs within this many deviations of the typical noise
    within_a_half: int = 8
    within_two: int = 9
    is_paired: int = 10


OWN, SHARED = _Own(), _Shared()
N_OWN, N_SHARED = len(OWN), len(SHARED) + len(OWN)


class Evidence(NamedTuple):
    """Arrays have shape (episodes, designs), or (episodes,) for `shared`, and then features.

    Attributes:
        errors: Each gap's standard error, drawn toward that of the typical noise.
        own_errors: The same from its own runs alone.
    """

    leaders: Ints
    gaps: Floats
    errors: Floats
    own_errors: Floats
    own: Floats
    shared: Floats


def gather_evidence(fit: Levels, standing: Floats, leaders: Ints, delta: float) -> Evidence:
    """`standing` ranks the designs. A rival must overcome its gap, and `delta` as well."""
    evidence = Evidence(
        leaders,
        np.zeros(standing.shape),
        np.zeros(standing.shape),
        np.zeros(standing.shape),
        np.zeros((*standing.shape, N_OWN), np.float32),
        np.zeros((len(leaders), N_SHARED), np.float32),
    )
    _gather(fit, evidence, np.argsort(-standing, kind="stable"), float(delta))
    return evidence


@kernel
def _gather(fit: Levels, out: Evidence, rankings: Ints, delta: float) -> None:
    n_designs, n_rows = rankings.shape[1], fit.effects.shape[1]
    led, weights = np.empty(n_rows), np.empty(n_designs)
    for e in range(len(rankings)):
        if not fit.noise_var[e]:
            continue
        leader, rank = out.leaders[e], 0
        for i in rankings[e]:
            rank += i != leader
            out.own[e, i, OWN.rank] = rank * (i != leader)
        _compare(fit, out, e, delta, led)
        _describe_study(fit, out, e, weights)


@inlined
def _ratio(top: float, bottom: float) -> float:
    """Once squashed, about the log of the ratio of the square roots."""
    ratio = np.sqrt((top + 1e-4 * bottom) / bottom)
    return ratio - 1 / ratio


@inlined
def _centre(
    rows: Ints, samples: Floats, effects: Floats, first: int, last: int, slope: float, lone: float
) -> tuple[float, float, float, float]:
    """A design's weighted count and mean residual, its mean row effect, and a lone run's weight."""
    shared = total = lone_total = luck = 0.0
    for t in range(first, last):
        if rows[t] >= 0:
            shared, luck = shared + 1, luck + effects[rows[t]]
            total += samples[t] - samples[first]
        else:
            lone_total += samples[t] - samples[first]
    lone = lone if shared else 1.0
    n = shared + lone * (last - first - shared)
    return n, samples[first] + (total - slope * luck + lone * lone_total) / n, luck / n, lone


@kernel
def _compare(fit: Levels, out: Evidence, e: int, delta: float, led: Floats) -> None:
    """Every design against the leader, whose runs go into `led` by row."""
    rows, samples, effects, slope = fit.rows, fit.samples, fit.effects[e], fit.slope[e]
    counts, means, levels, variances = fit.counts[e], fit.means[e], fit.levels[e], fit.variances[e]
    leader, own, starts = out.leaders[e], out.own[e], fit.starts[e * counts.size :]
    noise_var, lone_worth = fit.noise_var[e], fit.lone_worth[e]
    plain_var = max(fit.plain_var[e], noise_var)
    for k in range(led.size):
        led[k] = np.nan
    first, last = starts[leader], starts[leader + 1]
    lead_count, lead_centre, _, lone = _centre(
        rows, samples, effects, first, last, slope, lone_worth
    )
    lead_squares = lead_cubes = 0.0
    lowest = highest = samples[first]
    for t in range(first, last):
        lowest, highest = min(lowest, samples[t]), max(highest, samples[t])
        residual = samples[t] - lead_centre
        if rows[t] >= 0:
            led[rows[t]] = samples[t]
        residual = residual - slope * effects[rows[t]] if rows[t] >= 0 else residual * lone
        lead_squares, lead_cubes = lead_squares + residual**2, lead_cubes + residual**3
    for i in range(counts.size):
        first, last = starts[i], starts[i + 1]
        if first == last:
            continue
        n, centre, luck, lone = _centre(rows, samples, effects, first, last, slope, lone_worth)
        squares = cubes = largest = covered = covered_cubes = plain_cubes = yc = cc = 0.0
        paired = ties = wins = 0.0
        inverse, lead_inverse = 1 / n, 1 / lead_count
        for t in range(first, last):
            k, y = rows[t], samples[t] - means[i]
            influence = (samples[t] - centre) * inverse * lone
            if k >= 0:
                c = effects[k]
                influence = (samples[t] - centre - slope * c) * inverse
                yc, cc = yc + y * (c - luck), cc + (c - luck) ** 2
                if led[k] == led[k]:
                    theirs = led[k] - lead_centre - slope * c
                    influence -= theirs * lead_inverse
                    covered, covered_cubes = covered + theirs**2, covered_cubes + theirs**3
                    paired, ties = paired + 1, ties + (samples[t] == led[k])
                    wins += samples[t] > led[k]
            squares, cubes = squares + influence**2, cubes + influence**3
            largest, plain_cubes = max(largest, influence**2), plain_cubes + y**3
        squares += max(lead_squares - covered, 0.0) * lead_inverse**2
        cubes -= (lead_cubes - covered_cubes) * lead_inverse**3

        # What is not linked to the leader through rows carries the luck of both.
        tether = max(fit.linked[e, i] * fit.linked[e, leader], paired / min(n, lead_count))
        apart = (1 - tether) ** 2 * slope**2 * plain_var * (inverse + lead_inverse)
        freedom = min(n, lead_count) - 1
        own_var = squares * (freedom + 1) / max(freedom, 1) + apart
        typical_var = noise_var * (max(inverse, lead_inverse) + (1 - slope) / max(n, lead_count))
        typical_var += apart
        var = (freedom * own_var + _PSEUDO_RUNS * typical_var) / (freedom + _PSEUDO_RUNS)
        gap, error = levels[leader] - levels[i], np.sqrt(var)
        out.gaps[e, i], out.errors[e, i], out.own_errors[e, i] = gap, error, np.sqrt(own_var)

        behind, floor = gap + delta, 1e-3 * typical_var
        unpaired_var = plain_var * (inverse + lead_inverse)
        own[i, OWN.runs], own[i, OWN.is_single] = n, 4 * inverse
        own[i, OWN.count_ratio] = lead_count * inverse - n * lead_inverse
        own[i, OWN.place] = fit.places[e, i]
        own[i, OWN.z] = behind / error
        own[i, OWN.z_by_typical_noise] = behind / np.sqrt(typical_var)
        own[i, OWN.z_by_own_noise] = behind / np.sqrt(own_var + (behind * inverse) ** 2 + floor)
        own[i, OWN.z_unpaired] = (means[leader] - means[i] + delta) / np.sqrt(unpaired_var)
        own[i, OWN.effect_size] = 10 * behind / np.sqrt(noise_var)
        own[i, OWN.z_of_delta] = delta / error
        own[i, OWN.is_reference] = fit.is_reference[e, i]
        own[i, OWN.pairing_gain] = _ratio(unpaired_var, var)
        own[i, OWN.tied_share] = 2 * ties / (paired + 1)
        own[i, OWN.sign_test] = (2 * wins + ties - paired) / np.sqrt(paired - ties + 1)
        own[i, OWN.dominated_runs] = (paired - ties) * (wins == 0)
        own[i, OWN.has_won] = 2 * (wins > 0)
        is_near = gap**2 < _OUT_OF_REACH * plain_var
        if counts[i] > 1 and not variances[i] and lowest < highest and is_near:
            own[i, OWN.is_steady] = 2 * (lowest != means[i] != highest)
        if n > 1:
            own[i, OWN.gap_noise_ratio] = _ratio(own_var, typical_var)
            own[i, OWN.plain_noise_ratio] = _ratio(variances[i], plain_var)
            own[i, OWN.gap_skew] = 4 * cubes / (squares + floor) ** 1.5
            own[i, OWN.largest_row_share] = 4 * largest / (squares + floor)
            own[i, OWN.plain_skew] = plain_cubes * inverse / (variances[i] + floor) ** 1.5
        excess = (yc - slope * cc) / (cc + plain_var)
        own[i, OWN.slope_excess] = 4 * excess
        own[i, OWN.luck_left_in] = excess * luck / error
    shared = out.shared[e]
    shared[SHARED.slope], shared[SHARED.freedom] = 2 * slope, fit.freedom[e]
    shared[SHARED.shared_noise] = _ratio(plain_var, noise_var)
    shared[SHARED.leader_count], shared[SHARED.is_paired] = lead_count, led.size > 0
    shared[SHARED.leader_noise_ratio] = own[leader, OWN.plain_noise_ratio]
    shared[SHARED.leader_skew] = own[leader, OWN.plain_skew]


@inlined
def _squashed(x: float) -> float:
    size = log(1 + min(abs(x), _LARGEST))
    return size if x > 0 else -size


@kernel
def _describe_study(fit: Levels, out: Evidence, e: int, weights: Floats) -> None:
    """Sums over the rivals, and then every feature on a logarithmic scale."""
    own, shared, counts = out.own[e], out.shared[e], fit.counts[e]
    contenders = tenth = half = two = total = 0.0
    for i in range(counts.size):
        weights[i] = 0.0
        if counts[i] and i != out.leaders[e]:
            size = max(out.gaps[e, i], 0.0) ** 2 / fit.noise_var[e]
            tenth += 1 / (1 + 100 * size) ** 2
            half += 1 / (1 + 4 * size) ** 2
            two += 1 / (1 + size / 4) ** 2
            near = 1 / (1 + max(own[i, OWN.z_by_typical_noise], 0.0) ** 2 / 8) ** 3
            weights[i] = near * counts[i] / (1.0 + own[i, OWN.rank])
            contenders, total = contenders + near, total + weights[i]
    shared[SHARED.contenders], shared[SHARED.within_a_tenth] = contenders, tenth
    shared[SHARED.within_a_half], shared[SHARED.within_two] = half, two
    for f in range(len(SHARED)):
        shared[f] = _squashed(shared[f])
    values = own.reshape(-1)
    for k in range(values.size):
        values[k] = _squashed(values[k])
    for i in range(counts.size):
        weight = np.float32(weights[i] / (total + 1e-300))
        for f in range(N_OWN):
            shared[len(SHARED) + f] += weight * own[i, f]
