"""Dates as spreadsheets and databases export them."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone

_FORMATS = ("%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%b/%Y", "%d/%B/%Y")
_TIME_OF_DAY = re.compile(r"[ T]\d{1,2}:\d\d.*")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_CHINA_STANDARD_TIME = timezone(timedelta(hours=8))


def normalise_date(value: str) -> str:
    """Return `value` in ISO 8601 if it can mean only one day, else unchanged."""
    if re.fullmatch(r"[2-5]\d{4}(?:\.\d+)?", value):
        return str(_SPREADSHEET_EPOCH + timedelta(int(float(value))))
    if re.fullmatch(r"1\d{12}", value):
        return str(datetime.fromtimestamp(int(value) / 1000, _CHINA_STANDARD_TIME).date())
    text = re.sub(r"[-. ]", "/", _TIME_OF_DAY.sub("", value))
    text = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1/\2/\3", text)
    days = set()
    for date_format in _FORMATS:
        with suppress(ValueError):
            days.add(datetime.strptime(text, date_format).date())
    return str(days.pop()) if len(days) == 1 else value
