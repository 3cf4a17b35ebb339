"""Dates and times in Stata, SPSS and SAS: numbers whose display format says what they count."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from whytree._files.cell_values import text_of
from whytree._table.schema import DAY, FIRST_TICK, LAST_TICK, SECOND

# In ticks, which are microseconds since 1970. Stata and SAS share theirs.
_EPOCH, _SPSS_EPOCH = np.array(["1960-01-01", "1582-10-14"], "M8[us]").astype(np.int64)

_STATA = re.compile(r"%-?(?:t([cCdwmqhy])|d)(.*)")
_STATA_CLOCK = re.compile(r"(?:[Hh][Hh]|MM|mm|SS|ss|\.s+|[AaPp]\.?[Mm]\.?|!.|[-+_:., ])+")
_STATA_MONTHS = {"m": 1, "q": 3, "h": 6, "y": 12}
# The months that began after a leap second, which %tC counts and %tc does not.
_LEAPS = np.array(
    [f"{year}-01" for year in (*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009, 2017)]
    + [f"{year}-07" for year in (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015)],
    "M8[us]",
)

_SPSS = {
    "datetime": "[AEJS]?DATE|QYR|MOYR|WKYR|DATETIME|YMDHMS",
    "duration": "[DM]?TIME",
}
_SAS = {
    "date": "DATE|DAY|DOWNAME|JUL(DAY|DATE|IAN)|PDJUL[GI]|MON(NAME|TH|YY)|QTRR?|YEAR|YYMON|YYQZ"
    "|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(WEEK|WORD)DAT[EX]|WEEKDAY|(YY)?WEEK[UVW]"
    "|(B|E|IS|ND)8601DA|NLDATE.*|...DF(DD|DE|DN|DWN|MN|MY|WDX|WKX)|J?NENGOW?|MINGUO|HEBDATE|HDATE"
    "|JDATE(MD|MN|MON|QR|QTR|SEM|SM|WK|YD|YM|YMD)W?",
    "datetime": "DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|NLDATM.*|...DFDT"
    "|(B|E|IS|ND)8601(D[NTXZ]|LX)|(JDATEY|JNENGO)TW?",
    "clock": "TOD|TIMEAMPM|NLTIM(E|AP)|(B|E|IS|ND)8601(T[MXZ]|LZ)|JTIME[HMS]+W?",
    "duration": "TIME|HHMM|HOUR|MMSS",
}


def as_times(cells: pd.Series, display: str, kind: str) -> pd.Series | None:
    """None if the display format is not one of time. `kind` is the file's format."""
    if kind == "dta":
        match = _STATA.fullmatch(display)
        return match and _from_stata(cells.to_numpy(float), match[1] or "d", match[2])
    is_spss, name = kind in ("sav", "por"), display.upper().rstrip("0123456789.")
    formats = _SPSS if is_spss else _SAS
    meaning = next((each for each, names in formats.items() if re.fullmatch(names, name)), None)
    if meaning is None:
        return None
    numbers = cells.to_numpy(float)
    if meaning == "duration":
        return _typed(numbers * SECOND, "m8[us]", numbers)
    if meaning == "clock":
        return _clock(numbers * SECOND, numbers)
    seconds = np.floor(numbers) * (DAY / SECOND) if meaning == "date" else numbers
    epoch = _SPSS_EPOCH if is_spss else _EPOCH
    return _typed((seconds + epoch / SECOND) * SECOND, "M8[us]", numbers)


def _from_stata(numbers: NDArray[np.float64], unit: str, details: str) -> pd.Series:
    """A week, month, quarter, half or year stands for its first day."""
    whole = np.floor(numbers)
    if unit in "cC":
        if _STATA_CLOCK.fullmatch(details):
            return _clock(numbers * 1000, numbers)
        ticks = _EPOCH + numbers * 1000
        if unit == "C":
            leaps = np.sort(_LEAPS).astype(np.int64) + SECOND * np.arange(len(_LEAPS))
            ticks -= SECOND * np.searchsorted(leaps, ticks, "right")
    elif unit == "d":
        ticks = _EPOCH + whole * DAY
    elif unit == "w":  # a year has 52, of which the last is longer
        ticks = _month_starts(whole // 52 * 12) + whole % 52 * 7 * DAY
    else:
        ticks = _month_starts((whole - 1960 if unit == "y" else whole) * _STATA_MONTHS[unit])
    return _typed(ticks, "M8[us]", numbers)


def _month_starts(months: NDArray[np.float64]) -> NDArray[np.float64]:
    """From months since 1960. Those far past any calendar stay so, and do not wrap around."""
    whole = np.nan_to_num(months).clip(-1e6, 1e6).astype(np.int64)
    starts = np.datetime64("1960-01") + whole.astype("m8[M]")
    return np.where(np.isnan(months), np.nan, starts.astype("M8[us]").astype(np.int64))


def _clock(ticks: NDArray[np.float64], numbers: NDArray[np.float64]) -> pd.Series:
    """These formats also show just the hour of a duration or a datetime, whose days are kept."""
    moments = _typed(_EPOCH + ticks, "M8[us]", numbers)
    if not np.any((ticks < 0) | (ticks >= DAY)):
        return moments.dt.time.where(moments.notna(), None)
    return moments if np.any(abs(ticks) > 365 * DAY) else _typed(ticks, "m8[us]", numbers)


def _typed(ticks: NDArray[np.float64], dtype: str, numbers: NDArray[np.float64]) -> pd.Series:
    """A number that no calendar holds stays as its text, to be named if the column is used."""
    is_beyond = (ticks < FIRST_TICK) | (ticks > LAST_TICK)
    is_blank = is_beyond | np.isnan(ticks)
    exact = np.where(is_blank, 0, ticks).round().astype(np.int64).clip(max=LAST_TICK)
    times = pd.Series(exact.astype(dtype)).mask(is_blank)
    if is_beyond.any():
        times = times.astype(object)
        times[is_beyond] = list(map(text_of, numbers[is_beyond].tolist()))
    return times
