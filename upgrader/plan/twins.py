"""Older versions that a file uses beside newer ones on purpose, though no list shows it.

A rule with `from` says itself what goes, so this is for the others.
"""

from collections.abc import Iterator, Sequence

from upgrader import versions
from upgrader.index.model import Mention, Role
from upgrader.plan.proposal import Target
from upgrader.syntax.document import Document
from upgrader.syntax.listings import shape


def older_twins(
    document: Document, target: Target, mentions: Sequence[Mention], staying: Sequence[Mention]
) -> Iterator[Mention]:
    """`mentions` are all of the file's, and `staying` the members that its lists keep."""

    def likeness(mention: Mention) -> str:
        word = document.text[slice(*document.word_at(mention.start))]
        return shape(word) if mention.is_spelled else mention.name

    pins = [m for m in mentions if m.role in (Role.PIN, Role.BUILD) and m.kind != "file"]
    new_major = versions.major(target.to)
    at_new_major = {likeness(m) for m in pins if versions.major(m.version) == new_major}
    series = target.toolkit.series
    listed = {series(m.version) for m in staying if m.role is Role.PIN}
    commands: dict[object, list[Mention]] = {}
    for pin in pins:
        is_twin = versions.major(pin.version) < new_major and likeness(pin) in at_new_major
        # With `cu12` and `cu13` a file serves both majors.
        is_chosen = "." not in pin.version or _is_listed(document, pin)
        if is_twin and is_chosen and target.toolkit.one_per_build:
            yield pin
        elif series(pin.version) in listed:
            yield pin  # the file's list keeps this version, so what sets it up is still needed
        elif pin.is_spelled and not pin.kind:
            scope = document.scopes_at(pin.start)[:1]
            commands.setdefault((likeness(pin), *scope), []).append(pin)
    for alike in commands.values():  # a script that runs `python2.7` and `python3.9` means both
        newest = max(versions.major(pin.version) for pin in alike)
        yield from (pin for pin in alike if versions.major(pin.version) < newest)


def _is_listed(document: Document, mention: Mention) -> bool:
    node = document.yaml.at(mention.start)
    return bool(node and node.parent and node.parent.is_list and not mention.is_spelled)


def majors_in_use(
    target: Target, moving: Sequence[Mention], staying: Sequence[Mention]
) -> Iterator[Mention]:
    """A `cu12` is still needed while some build stays on 12.x, unless its own file leaves 12."""
    if not target.toolkit.one_per_build:
        return
    majors = {versions.major(m.version) for m in staying if m.role is Role.PIN and "." in m.version}
    leaving = {(m.path, versions.major(m.version)) for m in moving if "." in m.version}
    for mention in (each for each in moving if "." not in each.version):
        major = versions.major(mention.version)
        if major in majors and (mention.path, major) not in leaving:
            yield mention
