"""Checksums that NVIDIA's manifests give for cuDNN's archives."""

import re
from collections.abc import Iterator

from upgrader.catalog.queries import Query, Source
from upgrader.index.artifacts import artifacts_of
from upgrader.plan.checksums import vouched_downloads
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, Group, Outcome, Proposal, place

_ARCHIVE = re.compile(r"cudnn-(?:linux|windows)-\w+-(\d+\.\d+\.\d+)[\w.]*-archive\.(?:tar\.xz|zip)")
_SHA256_DIGITS = 64


def name_checksums(proposal: Proposal) -> Iterator[Outcome]:
    request = proposal.request
    for checksum, mentions in vouched_downloads(proposal):
        artifacts = (each for m in mentions for each in artifacts_of(request.index, m))
        found = (_ARCHIVE.search(proposal.artifact_after(each)) for each in artifacts)
        archives = {each[0]: each[1] for each in found if each}
        if len(archives) != 1 or len(checksum.text) != _SHA256_DIGITS:
            continue
        name, label = archives.popitem()
        answer = request.catalog.live(Query(Source.REDIST, "cudnn", label), needed=True)
        if answer and (known := answer["files"].get(name)):
            new = place(*checksum, mentions[0].toolkit)
            edit = Edit(new.path, new.start, new.end, known)
            reason = "the checksum in NVIDIA's manifest"
            yield Change(new, (edit,), reason, follows=tuple(mentions))
            yield Group((*mentions, new))
