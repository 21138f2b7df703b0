"""Dates as people type them into sheets."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Literal

Order = Literal["dmy", "mdy"]

TIME = re.compile(r"(?:t|,? )\d\d?:\d\d.*")
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*")
# Excel counts days from here. Under five digits, its number could as well be a year.
EPOCH, SERIAL = date(1899, 12, 30), re.compile(r"([1-9]\d{4})(?:[.,]\d+)?")
PLAIN = ("%Y %m %d", "%Y %b %d", "%d %b %Y", "%d %b %y", "%b %d %Y", "%b %d %y")
ORDERED: dict[Order, tuple[str, ...]] = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y")}


class AmbiguousDate(ValueError):
    def __init__(self, text: str) -> None:
        super().__init__(
            f'"{text}" could have the day or the month first: say which, or write it as YYYY-MM-DD.'
        )
        self.text = text


def read_dates(texts: Sequence[str], order: Order | None = None) -> list[date | None]:
    """Reads all of a sheet's dates together, since one "25/03/1960" settles the order for the rest.

    What is no date gives None. A two-digit year is taken as the latest that is not beyond next year.
    """
    serials = _serials(texts)
    readings = [_readings(serials.get(text, text)) for text in texts]
    orders = {order} if order else set(ORDERED)
    for text, reading in zip(texts, readings, strict=True):
        if reading and not (orders := orders & reading.keys()):
            raise ValueError(
                f'"{text}" has its day and month in another order than the rest: write it as YYYY-MM-DD.'
            )
    for text, reading in zip(texts, readings, strict=True):
        if reading and len({reading[one] for one in orders}) > 1:
            raise AmbiguousDate(text)
    return [reading[min(orders)] if reading else None for reading in readings]


def _serials(texts: Sequence[str]) -> dict[str, str]:
    """The date of each of Excel's numbers, unless all could be typed ones: 32558 may be 03 25 58."""
    found = {text: match[1] for text in texts if (match := SERIAL.fullmatch(text.strip()))}
    days = {text: EPOCH + timedelta(int(digits)) for text, digits in found.items()}
    days = {text: day for text, day in days.items() if day.year <= date.today().year + 1}
    typed = all(_readings(f"{found[text][0]} {found[text][1:3]} {found[text][3:]}") for text in days)
    return {} if typed else {text: day.isoformat() for text, day in days.items()}


def _readings(text: str) -> dict[Order, date]:
    """What the text means in each order in which it means anything."""
    bare = WEEKDAY.sub("", TIME.sub("", text.strip().lower()))
    bare = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|\bof\b", "", bare))
    parts = " ".join(part if part.isdigit() else part[:3] for part in re.findall(r"\d+|[a-z]+", bare))
    readings = {order: _parse(parts, (*PLAIN, *formats)) for order, formats in ORDERED.items()}
    return {order: day for order, day in readings.items() if day}


def _parse(parts: str, formats: Sequence[str]) -> date | None:
    for format in formats:
        try:
            day = datetime.strptime(parts, format).date()
        except ValueError:
            continue
        is_future = "%y" in format and day.year > date.today().year + 1
        return day.replace(year=day.year - 100) if is_future else day
    return None
