"""What the level did: from what, to what, and when it turned. The rules are in docs/course.md."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.findings.description import Point
from reportgen.analysis.findings.trend import Course, Path, Step, Trend
from reportgen.analysis.nan_statistics import rms
from reportgen.analysis.trend.level import Level
from reportgen.analysis.trend.plain_change import has_shape, steady_way, way_of_ends
from reportgen.arrays import Floats

WIDE, CLOSE = 0.4, 0.15
"""The spans of the smooth that is tested, and of the one that is drawn and quoted."""
CLOSE_BLOCKS = 15
"""The most that the drawn smooth of a course spans, or two centuries' rise would hide the last twenty years."""
TURN, LATE_TURN = 0.15, 1 / 3
"""The share of its range by which the wide smooth must come back, or the close one at the end."""
RUN = 6
"""So many years in a row, each further from the extreme than the last, are a turn however small."""
PLATEAU, PLATEAU_RANGE = 0.25, 0.12
"""A level has levelled if this last share of the record stays within this share of the range."""
REBOUND, MOST = 0.1, 0.7
"""The shares of the range that are worth a word: a late move back, and most of the change."""
VISIBLE = 4
"""A drift shows on the chart if it is this many times the scatter about the smooth."""
SWING = 3
"""So do a high and a low that differ by this factor."""
SETBACK = 0.3
"""The share of the range by which the level must go the other way for a while, for that to be told."""
RESTLESS = 0.25
"""The level after a step is drawn as flat unless it swings, or its smooth has an SD of this share of the step."""
UNCHANGED: Course = "no clear change"
TURNED: dict[bool, Course] = {True: "rose, then fell", False: "fell, then rose"}
LEVELLED: dict[bool, Course] = {True: "rose, then levelled", False: "fell, then levelled"}
MOVED: dict[bool, Course] = {True: "rose", False: "fell"}


def with_course(trend: Trend, level: Level) -> Trend:
    """A step, or else a smooth beyond chance, or else a steady rise or fall."""
    if trend.step:
        return _around_step(trend, trend.step, level)
    path = _traced(level)
    if path.course == UNCHANGED and (rose := steady_way(trend, level)) is not None:
        shown, line = _shown(level), level.in_units(level.straight())
        # A line through centuries can miss their last decades by more than it moves in all.
        missed = (shown[-1] - line[-1]) / ((line[-1] - line[0]) or np.inf) > 1 and rose == (shown[-1] > shown[0])
        if missed or (path.drifted and rose == (path.end.value > path.start.value)):
            path = _one_way(level, shown, rose)
        else:
            path = replace(_path(level, MOVED[rose], line), straight=True)
    return replace(trend, course=path.course, path=path)


def _around_step(trend: Trend, step: Step, level: Level) -> Trend:
    split = int(np.searchsorted(level.positions, step.position))
    before, since = (_traced(level.part(rows)) for rows in (slice(split), slice(split, None)))
    rose = step.after > step.before
    reverses = before.course in (MOVED[not rose], LEVELLED[not rose], TURNED[not rose])
    undone = since.course != UNCHANGED and (since.end.value < step.before) == rose
    course = TURNED[not rose] if reverses else TURNED[rose] if undone else MOVED[rose]
    size = abs(step.after - step.before)
    swings = 0 < SWING * since.lowest < since.highest and since.highest - since.lowest > SETBACK * size
    restless = swings or since.line[step.position :].std() > RESTLESS * size
    moved_since = since.course != UNCHANGED or (restless and not step.recent)
    earlier = before.line if step.recent or before.course != UNCHANGED else step.line
    line = np.where(
        level.study.series.positions < step.position, earlier, since.line if moved_since else step.line
    )
    step = replace(step, line=line, since=since if moved_since else None)
    if not step.recent:
        # Where the level moved on either side, the means of the two sides are not what it stepped between.
        left, right = line[level.positions[split - 1 : split + 1]].tolist()
        if (right > left) != rose:
            return with_course(replace(trend, step=None), level)
        step = replace(step, before=left, after=right)
    return replace(trend, course=course, step=step, path=before)


def _traced(level: Level) -> Path:
    wide = level.smooth(WIDE)
    if not has_shape(level, wide):
        way = way_of_ends(level, path := _wandering(level))
        # Only the ends are known to differ, so a peak between them may be one bad year.
        return _one_way(level, _shown(level), way > 0) if way else path
    peaked = level.through_peak(close := _close(level))
    shown = level.ending_as_seen(peaked)
    if course := _turned(level, wide, close):
        turn = int(peaked.argmax() if course == TURNED[True] else close.argmin())
        if shown[turn] not in (shown[0], shown[-1]) and turn < len(close) - 1:
            path = _path(level, course, shown, turn)
            fell_first = course == TURNED[False]
            setback = _setback(level, shown, (0, turn, not fell_first), (turn, len(shown) - 1, fell_first))
            return replace(_with_rebound(path, level, shown, turn, fell_first), setback=setback)
    rose = bool(close[-1] > close[0])
    if plateau := _plateau(level, wide, close):
        path = _path(level, LEVELLED[rose], shown, plateau)
        return replace(path, setback=_setback(level, shown, (0, plateau, rose)))
    return _one_way(level, shown, rose)


def _close(level: Level) -> Floats:
    return level.in_units(level.smooth(min(CLOSE, CLOSE_BLOCKS / len(level.means))), noisy=True)


def _shown(level: Level) -> Floats:
    return level.ending_as_seen(level.through_peak(_close(level)))


def _wandering(level: Level) -> Path:
    smooth = level.moving_mean(CLOSE)
    shown, scatter = level.in_units(smooth, noisy=True), rms(level.means - smooth)
    # Taken to a first or last swing, it would seem to have ranged further than it did.
    shown = level.ending_as_seen(shown) if level.yearly else level.within_last_values(shown)
    quarter = max(len(smooth) // 4, 1)
    moved = np.array([smooth[-1] - smooth[0], smooth[-quarter:].mean() - smooth[:quarter].mean()])
    lasting = moved[0] * moved[1] > 0 and abs(moved[1]) > np.ptp(smooth) / 3
    apart = bool(lasting and abs(shown[-1] - shown[0]) > np.ptp(shown) / 2)
    far = apart and abs(moved[0]) > VISIBLE * scatter
    swings = np.ptp(smooth) > VISIBLE * scatter or 0 < SWING * shown.min() < shown.max()
    shown = level.through_peak(shown)
    extremes = _point(level, shown, shown.argmin()), _point(level, shown, shown.argmax())
    return replace(
        _path(level, UNCHANGED, shown), ends_apart=apart, drifted=bool(far), extremes=extremes if swings else None
    )


def _turned(level: Level, wide: Floats, close: Floats) -> Course | None:
    sizes, shown = {}, level.in_units(wide)
    for rose, sign in ((True, 1), (False, -1)):
        climb, descent = _legs(sign * shown) / TURN
        since = np.diff(sign * level.means[np.argmax(sign * level.means) :])
        run = level.by_years and len(since) >= RUN and (since < 0).all()
        sizes[TURNED[rose]] = min(climb, max(descent, _legs(sign * close)[1] / LATE_TURN, run))
    course = max(sizes, key=sizes.__getitem__)
    return course if sizes[course] >= 1 else None


def _legs(levels: Floats) -> Floats:
    """The climb to the highest point and the descent from it, as shares of the range."""
    return (levels.max() - levels[[0, -1]]) / (np.ptp(levels) or 1)


def _plateau(level: Level, wide: Floats, close: Floats) -> int:
    """The block at which a last, long and level stretch begins, or 0. A fall that keeps halving is not level."""
    length = int(PLATEAU * len(wide)) + 1
    smooths = [wide, shown := level.in_units(wide)]
    if shown[-1] < shown[0] and shown.min() > 0:
        smooths.append(np.log(shown))
    if length < 3 or any(np.ptp(one[-length:]) > PLATEAU_RANGE * np.ptp(one) for one in smooths):
        return 0
    way, there = np.sign(close[-1] - close[0]), np.median(close[-length:])
    return int(np.argmax(way * (there - close) <= PLATEAU_RANGE / 3 * np.ptp(close)))


def _one_way(level: Level, close: Floats, rose: bool) -> Path:
    """With the early extreme from which it really set out, and the stretch that holds most of the change."""
    rising = close if rose else -close
    first = int(rising.argmin()) if _legs(-rising)[0] >= TURN else 0
    done = (rising[first:] - rising[first]) / ((rising[-1] - rising[first]) or 1)
    begun, ended = first + np.flatnonzero(done <= (1 - MOST) / 2)[-1], first + np.argmax(done >= (1 + MOST) / 2)
    sudden = 0 < ended - begun <= len(close) / 3
    return replace(
        _with_rebound(_path(level, MOVED[rose], close, first or None), level, close, first, rose),
        setback=_setback(level, close, (first, len(close) - 1, rose)),
        steepest=(_point(level, close, begun), _point(level, close, ended)) if sudden else None,
    )


def _with_rebound(path: Path, level: Level, close: Floats, first: int, rose: bool) -> Path:
    """With the far point of the last leg, if the level has since come back."""
    leg = close if rose else -close
    far = first + leg[first:].argmax()
    back = far + leg[far:].argmin()
    if leg[far] - leg[-1] < REBOUND * np.ptp(close):
        return path
    swung = leg[-1] - leg[back] >= SETBACK * np.ptp(close)
    return replace(path, rebound=_point(level, close, far), swing=_point(level, close, back) if swung else None)


def _setback(level: Level, close: Floats, *legs: tuple[int, int, bool]) -> tuple[Point, Point] | None:
    """The ends of the largest move against a leg, if it is beyond the noise. A leg is its ends, and if it rose."""
    scatter = rms(np.diff(level.in_units(level.means) - close)) / np.sqrt(2)
    largest, found = max(SETBACK * np.ptp(close), VISIBLE * scatter), None
    for first, last, rose in legs:
        leg = close[first : last + 1] * (1 if rose else -1)
        lost = np.maximum.accumulate(leg) - leg
        if lost.max() > largest:
            begun, ended = first + leg[: lost.argmax() + 1].argmax(), first + lost.argmax()
            largest, found = lost.max(), (_point(level, close, begun), _point(level, close, ended))
    return found


def _point(level: Level, levels: Floats, block: int | np.integer) -> Point:
    """The first and the last block go by the ends of the record, and the others by their middles."""
    ends = {0: level.ends[0], len(levels) - 1: level.ends[1]}
    at = np.clip(ends.get(int(block), level.times[block]), *level.ends)
    return Point(level.study.series.date(round(at)), float(levels[block]))


def _path(level: Level, course: Course, levels: Floats, turn: int | None = None) -> Path:
    return Path(
        course,
        start=_point(level, levels, 0),
        turn=None if turn is None else _point(level, levels, turn),
        end=_point(level, levels, len(levels) - 1),
        lowest=float(levels.min()),
        highest=float(levels.max()),
        block=level.periods,
        line=level.drawn(levels),
    )
