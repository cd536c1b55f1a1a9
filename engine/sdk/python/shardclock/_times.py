"""Between nanoseconds and Python's times. No datetime or timedelta passes through a float, which would round it."""

import math
from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_LONGEST_TIMEOUT_NS = 2**63 - 1


def timedelta_of(ns: int) -> timedelta:
    """Rounds up, so that a timer has time left until it has expired."""
    return _MICROSECOND * -(-ns // 1000)


def datetime_of(ns: int) -> datetime:
    return _EPOCH + _MICROSECOND * (ns // 1000)


def ns_of_timedelta(length: object) -> int:
    if not isinstance(length, timedelta):
        raise TypeError(f"expected a timedelta, not {type(length).__name__}")
    return length // _MICROSECOND * 1000


def ns_of_datetime(time: object) -> int:
    if not isinstance(time, datetime):
        raise TypeError(f"expected a datetime, not {type(time).__name__}")
    if time.utcoffset() is None:
        raise ValueError("a naive datetime is ambiguous; give it a tzinfo, such as datetime.UTC")
    return ns_of_timedelta(time - _EPOCH)


def ns_of_timeout(timeout: object) -> int:
    """A timeout that was worked out from a deadline may be negative, which means no wait."""
    if isinstance(timeout, timedelta):
        ns: float = ns_of_timedelta(timeout)
    elif not isinstance(timeout, (int, float)):
        raise TypeError(f"expected a timedelta or a number of seconds, not {type(timeout).__name__}")
    elif isinstance(timeout, float) and math.isnan(timeout):
        raise ValueError("a timeout cannot be NaN")
    else:
        ns = timeout * 1_000_000_000
    return math.ceil(min(max(ns, 0), _LONGEST_TIMEOUT_NS))
