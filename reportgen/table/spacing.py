"""Find the spacing that a set of times has, and the period into which irregular times are gathered."""

import numpy as np
import pandas as pd

from reportgen.arrays import Ints, Times, run_ends
from reportgen.calendars import DAY, FIRST_MONDAY, Calendar

STEPS = np.array([minutes for minutes in range(1, 1440) if 1440 % minutes == 0])
OFF_SEASON = 28
"""A pause of more days than this says nothing about how often readings are taken."""
DAILY = 0.62
"""The share of days with a row from which data is daily. Working days fill 0.69, and four days a week 0.57."""
SATURDAY, SUNDAY = 5, 6


def distinct(times: Times) -> Times:
    """Sorted, without repeats or NaT."""
    seconds = times.view(np.int64)
    found = pd.unique(seconds[run_ends([seconds], len(seconds))]).view(times.dtype)
    return np.sort(found[~np.isnat(found)]).astype("datetime64[s]")


def weekday(days: Ints) -> Ints:
    return (days - FIRST_MONDAY) % 7


def day_numbers(times: Times) -> Ints:
    return times.view(np.int64) // DAY


def own_calendar(times: Times) -> Calendar | None:
    """The calendar in which these distinct, sorted times are regular, with gaps allowed; None if there is none."""
    if len(times) < 2:
        return None
    days = np.unique(day_numbers(times))
    if len(times) >= 1.5 * len(days) and (within_day := _clock_step(times)):
        # Samples taken round the clock on one day a month are no logger's record.
        visits = len(days) >= 8 and len(days) < 0.2 * np.ptp(days) and len(times) < 15 * len(days)
        if not visits:
            return within_day
    steps = np.diff(days)
    if not len(steps):
        return None
    short = steps[steps <= OFF_SEASON]
    if np.mean(steps == 1) >= 0.85 or (2 * len(short) >= len(steps) and len(short) / short.sum() >= DAILY):
        return Calendar("day")
    return _weekly(days) or _monthly(days)


def _clock_step(times: Times) -> Calendar | None:
    steps = np.diff(times.view(np.int64))
    usual = np.quantile(steps, 0.5, method="lower")
    minutes = int(STEPS[np.argmin(abs(np.log(STEPS * 60 / usual)))])
    # Loggers drift by a few seconds, and skip readings.
    if np.mean(abs(steps - usual) <= 0.2 * usual) < 0.6 or usual > 0.55 * DAY:
        return None
    return Calendar("hour" if minutes == 60 else f"{minutes}min")


def without_jitter(times: Times, moments: Times, calendar: Calendar) -> Times:
    """A logger that stamps 10:04:58 and then 10:10:01 has one reading for each period, and no gap."""
    length = calendar.seconds or DAY
    phase, slack = moments.view(np.int64) % length, length // 10
    early, late = phase > length - slack, phase < slack
    if not (early.any() and late.any() and np.mean(early | late) >= 0.95):
        return times
    ahead = -times.view(np.int64) % length
    return times + np.where(ahead < slack, ahead, 0).astype("timedelta64[s]")


def without_slips(times: Times, moments: Times, calendar: Calendar) -> Times:
    """Weekly dates that drift through the weekdays would put two into one week, and leave another empty."""
    steps, numbers = np.diff(day_numbers(moments)), calendar.number(moments)
    if calendar.seconds != 7 * DAY or steps.min(initial=7) < 6 or np.diff(numbers).all():
        return times
    ahead = np.r_[0, np.rint(steps / 7).cumsum()].astype(int) - numbers
    ahead -= int(np.quantile(ahead, 0.5, method="lower"))
    if abs(ahead).max() > 1:
        return times
    return times + (7 * ahead).astype("timedelta64[D]")[np.searchsorted(moments[:-1], times)]


def _weekly(days: Ints) -> Calendar | None:
    steps = np.diff(days)
    if len(steps) >= 3 and np.mean(steps == 28) >= 0.8:
        return Calendar("4week", int(days[0]) % 28)
    if np.quantile(steps, 0.25, method="lower") > 16 or np.mean(steps < 4) > 0.1:
        return None
    times = days.astype("datetime64[D]")
    in_year = (times - times.astype("datetime64[Y]")).astype(int)
    same_weekday = np.bincount(weekday(days)).max()
    if same_weekday < len(days) and np.bincount(in_year % 7).max() >= max(0.95 * len(days), same_weekday + 1):
        restarting = Calendar("week52")
        if np.diff(restarting.number(times)).min() == 1:
            return restarting
    weeks = np.rint(steps / 7)
    if np.mean(abs(steps - 7 * weeks) <= 1) < 0.75:
        return None
    if np.mean(weeks == 1) >= 0.25 or len(steps) == 1:
        return Calendar("epiweek" if np.bincount(weekday(days)).argmax() >= SATURDAY else "week")
    fortnights = whole_weeks_calendar("fortnight", days)
    alone = np.diff(fortnights.number(times.astype("datetime64[s]"))).min() > 0
    return fortnights if alone and np.mean(weeks % 2 == 0) >= 0.9 else None


def whole_weeks_calendar(every: str, days: Ints) -> Calendar:
    """Fortnights or four weeks that begin on the Monday of the first day's week."""
    return Calendar(every, int(days[0] - weekday(days[:1])[0]) % round(Calendar(every).days))


def _monthly(days: Ints) -> Calendar | None:
    times = days.astype("datetime64[D]")
    usual = np.quantile(np.diff(days), 0.25, method="lower")
    for every, least in (("year", 300), ("quarter", 80), ("month", 24)):
        if usual >= least and np.mean(np.diff(Calendar(every).number(times)) > 0) >= 0.95:
            return Calendar(every)
    return None


def steady_step(times: Times) -> int | None:
    """The days from each of these distinct, sorted times to the next, where no calendar has that spacing."""
    steps = np.diff(day_numbers(times))
    step = int(np.median(steps)) if len(steps) >= 4 else 0
    return step if 1 < step < OFF_SEASON and step % 7 and np.mean(steps == step) >= 0.8 else None


def evenness(times: Times, every: str | None = None) -> float:
    """The share of the periods from first to last that hold a time; 0 for irregular times."""
    times = distinct(times)
    calendar = Calendar(every) if every else own_calendar(times)
    if calendar is None or not len(times):
        return 0.0
    numbers = np.unique(calendar.number(times))
    return len(numbers) / (numbers[-1] - numbers[0] + 1)


def gathering_period(times: Times, week: str) -> str:
    """The shortest period that irregular visits or cases mostly fill, leaving off-seasons aside.

    A short record keeps the short period, since a longer one would leave it only a few.
    """
    for every, pause in ((week, 8), ("month", 9), ("quarter", 8)):
        steps = np.diff(np.unique(Calendar(every).number(times)))
        short = steps[steps <= pause]
        if steps.sum() <= 16 or (2 * len(short) >= len(steps) and len(short) / short.sum() >= 0.6):
            return every
    return "year"
