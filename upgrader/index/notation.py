"""Read a version from the way that it is written, and write another in the same way."""

import re
from collections.abc import Mapping
from functools import cache

from upgrader import versions
from upgrader.rulebook.toolkit import Toolkit

_NUMBERED = ("major", "minor", "patch")


def read(toolkit: Toolkit, form: str, fields: Mapping[str, str]) -> tuple[str, str] | None:
    """The version and its form, or None if the toolkit has no such version."""
    if "compact" in fields:
        return _read_compact(toolkit, fields["compact"])
    if "codename" in fields:
        named = (v for v, name in toolkit.codenames.items() if name == fields["codename"])
        version = next(named, "")
    elif "packed" in fields:
        number = int(fields["packed"])
        version = f"{number // 10000}.{number // 100 % 100}.{number % 100}"
    else:
        numbered = ".".join(fields[name] for name in _NUMBERED if name in fields)
        version = fields.get("version") or fields.get("dotted") or numbered
    if not version or not is_possible(toolkit, version):
        return None
    return version + fields.get("variant", ""), form.replace("{dotted}", "{version}")


def is_possible(toolkit: Toolkit, version: str) -> bool:
    is_whole = version.count(".") + 1 >= toolkit.least_numbers
    return is_whole and versions.matches(version, toolkit.plausible)


@cache
def read_number(toolkit: Toolkit, number: str) -> tuple[str, str] | None:
    """For a number that no spelling describes: `11.8`, `11-8`, `5_7_1` or `118`."""
    if number.isdigit():
        return _read_compact(toolkit, number) if toolkit.has_file else (number, "{major}")
    version, form = separated(number)
    return (version, form) if is_possible(toolkit, version) else None


def separated(number: str) -> tuple[str, str]:
    """The version and form of a number with dots, dashes or underscores."""
    separator = next(sign for sign in ("\\.", ".", "-", "_") if sign in number)
    if separator == ".":
        return number, "{version}"
    fields = dict(zip(_NUMBERED, re.split(r"\D+", number), strict=False))
    return ".".join(fields.values()), separator.join(f"{{{name}}}" for name in fields)


def _read_compact(toolkit: Toolkit, digits: str) -> tuple[str, str] | None:
    """`12` is a major and `118` is 11.8, because there is no CUDA 1.2 or 118."""
    if digits.startswith("0"):
        return None
    if len(digits) <= 4 and is_possible(toolkit, digits):
        return digits, "{major}"
    if toolkit.series_numbers == 1:  # nobody writes Node.js 10.0 as 100
        return None
    splits = (f"{digits[:at]}.{digits[at:]}" for at in range(len(digits) - 1, 0, -1))
    version = next((v for v in splits if is_possible(toolkit, v) and len(digits) <= 4), None)
    if version is None:
        return None
    # A toolkit that writes out its zeros writes all three numbers: `514` is 5.1.4.
    major, minor = versions.parts(version)
    if toolkit.short_versions == "zero" and len(minor) == 2:
        return f"{major}.{minor[0]}.{minor[1]}", "{major}{minor}{patch}"
    return version, "{major}{minor}"


def precision(form: str, version: str) -> int:
    """How many numbers a form shows."""
    if "{packed}" in form or "{patch}" in form:
        return 3
    if "{minor}" in form:
        return 2
    return len(versions.parts(version)) if "{version}" in form or "{codename}" in form else 1


def write(toolkit: Toolkit, form: str, version: str) -> str | None:
    """None if the form needs more than the version gives."""
    numbers = versions.parts(version)
    fields = dict(zip(_NUMBERED, numbers, strict=False))
    fields["version"] = ".".join(numbers)
    fields["variant"] = version.removeprefix(fields["version"])
    if len(numbers) >= 3:
        fields["packed"] = f"{numbers[0]}{numbers[1]:0>2}{numbers[2]:0>2}"
    if codename := toolkit.codenames.get(toolkit.series(version)):
        fields["codename"] = codename
    if not fields.keys() >= set(re.findall(r"\{(\w+)\}", form)):
        return None
    return re.sub(r"\{(\w+)\}", lambda field: fields[field[1]], form)
