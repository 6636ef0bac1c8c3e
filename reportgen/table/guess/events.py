"""Whether rows with a value are events, so that a period without one had none."""

from reportgen.arrays import Ints, Times
from reportgen.table import spacing
from reportgen.table.crowding import Crowding
from reportgen.table.guess.shape import is_free_text
from reportgen.table.guess.vocabulary import CATCH, FALLEN, mentions
from reportgen.table.readings import Readings


def lists_ones(crowding: Crowding) -> bool:
    """A count that is 1 on every row only says that the row is one event. A blank may be a count that was lost."""
    readings, roles = crowding.readings, crowding.readings.roles
    if readings.trap or not roles.value or readings.ledger.left_at("no_value").any():
        return False
    ones = set(readings.rows[roles.value].texts) <= {"1", ""} and readings.ledger.kept.any()
    return bool(ones and (roles.one_row_a_case or not crowding.regular))


def lists_payments(readings: Readings, rows: Ints, moments: Times) -> bool:
    """Sums that come at no set times, each with a description of its own. Samples have notes too, but are counts
    or are taken somewhere."""
    roles, values = readings.roles, readings.values[rows]
    if readings.trap or readings.since is not None or roles.site or roles.species or not roles.value:
        return False
    if readings.keys.shape.keyed and spacing.own_calendar(moments):
        return False
    if mentions(readings.naming.text, CATCH | FALLEN) or not ((values % 1 > 0) | (values < 0)).any():
        return False
    return any(map(is_free_text, readings.source.preview.columns.values()))
