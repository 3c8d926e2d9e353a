"""Objections to a new name: it cannot exist, nobody knows it, or nothing confirms it."""

import re
from collections.abc import Iterator

from upgrader import versions
from upgrader.grouping import grouped
from upgrader.index import notation
from upgrader.index.artifacts import Artifact, artifacts_of, image_of, word_at
from upgrader.index.model import Mention, Role
from upgrader.plan.images import check_image
from upgrader.plan.proposal import ALSO_ANSWER, Group, Outcome, Proposal, ask, doubt, hazard
from upgrader.syntax.brackets import item_at
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.listings import listings_at
from upgrader.syntax.model import Item, Layout

_MODULE_LOAD = re.compile(r"\b(?:module (?:load|add|swap)|ml) ")
_DATE_OR_COMMIT = re.compile(
    r"(?<!\d)20[123]\d[01]\d[0-3]\d(?!\d)|[.+-](?:g|git)?(?=\d*[a-f]+\d)[0-9a-f]{7,40}(?![a-z0-9])|/[0-9a-f]{40}/"
)
_FIXED_RELEASE = re.compile(r"/releases/download/(v?\d[\w.-]*)/")
_OWN_VERSION = re.compile(r"x? ?(?:==|~=|>=(?=[\d.]+, ?<))(\d+)\.")
_COMPILED = re.compile(r"pip[ -]compile")
_GENERATED = re.compile(
    r"generated[^\n]{0,200}\n?[^\n]{0,80}(?:do not|don't) (?:edit|modify)|(?:do not"
    r"|don't) edit[^\n]*\n?[^\n]*generated|@generated"
)
_LOCKS = {
    "pyproject.toml": {
        "uv.lock": "uv lock",
        "poetry.lock": "poetry lock",
        "pdm.lock": "pdm lock",
        "pixi.lock": "pixi lock",
    },
    "pixi.toml": {"pixi.lock": "pixi lock"},
    "Pipfile": {"Pipfile.lock": "pipenv lock"},
    "package.json": {
        "package-lock.json": "npm install",
        "pnpm-lock.yaml": "pnpm install",
        "yarn.lock": "yarn install",
        "bun.lock": "bun install",
    },
    "Cargo.toml": {"Cargo.lock": "cargo update --workspace"},
    "go.mod": {"go.sum": "go mod tidy"},
    "Gemfile": {"Gemfile.lock": "bundle lock"},
    "environment.yml": {"conda-lock.yml": "conda-lock"},
    "Chart.yaml": {"Chart.lock": "helm dependency update"},
}


def check_places(proposal: Proposal) -> Iterator[Outcome]:
    request = proposal.request
    written = (m for m in proposal.moving() if m.version and not m.only_describes)
    sources = {(m.toolkit, m.version) for m in written if not _is_generated(proposal, m)}
    for mention in (m for m in proposal.moving() if m.version and not proposal.changes[m].follows):
        document, title = request.document(mention), request.title(mention.toolkit)
        to = proposal.version_after(mention)
        if mention.until and versions.compare(to, mention.until) > 0:
            question = f"This name exists only up to {title} {mention.until}. What replaces it?"
            yield ask(mention, "retired-name", question, ALSO_ANSWER)
        elif mention.role is Role.OUTSIDE:
            question = f"This names a machine, secret or branch. Is there one for {title} {to}?"
            answer = "If so, give its name under 'also'; if not, mark the line '# upgrader: keep'."
            yield ask(mention, "outside-resource", question, answer)
        elif document.is_misread:
            yield ask(
                mention,
                "unparsed",
                f"This is not valid {document.kind.value}, so an edit is not safe.",
            )
        elif _has_own_old_version(document, mention, to):
            question = f"This package's own version is still one for {title} {mention.version}."
            yield ask(mention, "own-version", f"{question} Which is meant now?", ALSO_ANSWER)
        elif _is_generated(proposal, mention) and not any(
            name == mention.toolkit and not versions.compare(old, mention.version)
            for name, old in sources
        ):
            question = (
                "This file is generated, and its source does not hold the version. Where is it set?"
            )
            yield ask(
                mention, "generated", question, "Change the source, and generate the file again."
            )


def check_releases(proposal: Proposal) -> Iterator[Outcome]:
    request = proposal.request
    for target in request.targets.values():
        never = request.catalog.data(target.name).get("never_published", [])
        if target.to and any(versions.within(target.to, series) for series in never):
            known = versions.ascending(map(versions.series, request.catalog.releases(target.name)))
            nearest = next((v for v in known if versions.compare(v, target.to) > 0), known[-1])
            question = f"{target.toolkit.title} {target.to} was never published."
            answer = f"Change the rule's 'to', perhaps to {nearest}."
            yield from (
                ask(m, "no-release", question, answer) for m in proposal.moving(target.name)
            )


def check_names(proposal: Proposal) -> Iterator[Outcome]:
    request = proposal.request
    for mention, change in proposal.changes.items():
        is_floor = mention.role is Role.BOUND and mention.operator[0] == ">"
        if not (change.to and (mention.sets_version or is_floor)) or change.is_confirmed:
            continue
        title, is_listed = (
            request.title(mention.toolkit),
            _is_listed(proposal, mention.toolkit, change.to),
        )
        artifacts = artifacts_of(request.index, mention)
        if any(_is_dated(proposal, mention, artifact) for artifact in artifacts):
            question = (
                "This name also holds a date, commit or release that the new one may not share."
            )
            yield ask(mention, "dated-name", f"{question} What is the new name?", ALSO_ANSWER)
        elif images := [artifact for artifact in artifacts if image_of(artifact)]:
            for artifact in images:
                yield from check_image(
                    proposal,
                    artifact,
                    is_listed and mention.kind == "image" and _is_plain(proposal, artifact),
                )
        elif not is_listed:
            yield doubt(mention, f"the catalog does not list {title} {change.to}")
        elif not mention.kind and any("://" in artifact.text for artifact in artifacts[:1]):
            yield doubt(mention, "nothing confirms that the new address exists")
        elif _MODULE_LOAD.search(request.document(mention).line_text(mention.line)):
            yield doubt(mention, "nothing confirms that the cluster has the new module")


def find_groups(proposal: Proposal) -> Iterator[Group]:
    """The versions in one word, the parts of a split version, and a FROM line with its stages."""
    request = proposal.request
    words: dict[object, list[Mention]] = {}
    for mention in proposal.due:
        document = request.document(mention)
        places = [(document, mention.start)]
        places += [(f.reference.document, f.reference.start) for f in request.index.flows(mention)]
        words.setdefault(word_at(document, mention.start), []).append(mention)
        if mention.is_spelled and mention.version.count(".") > 1:  # fetched, then unpacked
            name = document.word_up_to(mention.start, mention.end)
            if name[:2].isalpha():
                words.setdefault((mention.path, name), []).append(mention)
        if (
            not mention.is_spelled
            and "." in mention.version
            and mention.form in ("{major}", "{minor}", "{patch}")
        ):
            words.setdefault(
                (mention.path, mention.version, *document.scopes_at(mention.start)), []
            ).append(mention)
        for each, offset in (p for p in places if p[0].kind is Kind.DOCKERFILE):
            if (stage := each.dockerfile.stage_at(offset)) and offset < stage.header_end:
                built = (s for s in each.dockerfile.stages if stage in each.dockerfile.lineage(s))
                inside = [m for s in built for m in proposal.moving_within(each, s.start, s.end)]
                yield Group((mention,), tuple(m for m in inside if m.toolkit == mention.toolkit))
                header = proposal.moving_within(each, stage.start, stage.header_end)
                yield Group(tuple(m for m in header if m.toolkit == mention.toolkit))
        for each, offset in places[1:]:
            if inside := proposal.moving_within(*word_at(each, offset)):
                yield Group((mention,), tuple(inside))
    yield from (Group(tuple(mentions)) for mentions in words.values() if len(mentions) > 1)


def find_builds(proposal: Proposal) -> Iterator[Group]:
    """Where a build has one version, a row changes whole, and all waits if all images do."""
    request = proposal.request
    shared = (m for m in proposal.due if request.toolkit(m.toolkit).one_per_build)
    for alike in grouped(shared, lambda m: (m.toolkit, versions.series(m.version))).values():
        pins = [mention for mention in alike if mention.sets_version]
        yield Group(tuple(m for m in pins if m.kind == "image"), tuple(alike), needs_all=True)
        rows = grouped(pins, lambda m: (m.path, _row_of(request.document(m), m)))
        yield from (Group(tuple(own)) for (_, row), own in rows.items() if row)


def _row_of(document: Document, mention: Mention) -> Item | None:
    """The nearest record of a list that holds a mention."""
    rows = (each for each in listings_at(document, mention.start) if each.layout is Layout.ROWS)
    return next((item_at(each, mention.start) for each in rows), None)


def find_stale_locks(proposal: Proposal) -> Iterator[Outcome]:
    paths = set(proposal.request.project.tree.paths) if proposal.changes else set()
    firsts = {
        m.path: m
        for m in reversed(proposal.moving())
        if m.role in (Role.PIN, Role.BOUND) and not m.spelling
    }
    for path, mention in firsts.items():
        folder, _, name = path.rpartition("/")
        above = [
            "".join(f"{part}/" for part in folder.split("/")[:depth] if part)
            for depth in range(folder.count("/") + 2)
        ]
        locks = (
            (at + lock, run) for at in reversed(above) for lock, run in _LOCKS.get(name, {}).items()
        )
        if found := next((each for each in locks if each[0] in paths), None):
            reason = f"{found[0]} is not edited, and no longer matches this file."
            yield hazard(mention, "lock-file", reason, f"Run '{found[1]}' on the branch.")
        elif name.endswith(".txt") and _COMPILED.search(
            proposal.request.document(mention).text, 0, 300
        ):
            reason = "This file is compiled, and its other pins may not fit the new version."
            yield hazard(mention, "lock-file", reason, "Run the command at its top on the branch.")


def _has_own_old_version(document: Document, mention: Mention, to: str) -> bool:
    """As `zork-cu12>=12.4,<13`, which would ask for a 12.x of the package for 13."""
    found = _OWN_VERSION.match(document.text, mention.end) if mention.is_spelled else None
    is_alike = found is not None and int(found[1]) == versions.major(mention.version)
    return is_alike and "." not in mention.version and versions.compare(mention.version, to) != 0


def _is_generated(proposal: Proposal, mention: Mention) -> bool:
    return _GENERATED.search(proposal.request.document(mention).lowered, 0, 600) is not None


def _is_listed(proposal: Proposal, toolkit: str, to: str) -> bool:
    """`latest` is the newest patch of a series that the catalog lists as one entry."""
    return any(
        versions.compare(to, version) == 0
        and to.partition("-")[2] == version.partition("-")[2]
        and versions.compare(to, latest := facts.get("latest", version)) <= 0
        and len(versions.parts(to)) <= len(versions.parts(latest))
        for version, facts in proposal.request.catalog.releases(toolkit).items()
        if not facts.get("unconfirmed") and not facts.get("preview")
    )


def _is_plain(proposal: Proposal, artifact: Artifact) -> bool:
    """Such as `python:3.13`, which exists for every release; `3.13-buster` need not."""
    image = image_of(artifact, proposal.artifact_after(artifact))
    return (
        image is not None
        and "/" not in image.repository
        and re.fullmatch(r"[\d.]+|[a-z]+", image.tag) is not None
    )


def _is_dated(proposal: Proposal, mention: Mention, artifact: Artifact) -> bool:
    """Such as `ubuntu:bionic-20221019`, or a file of one release of another project."""
    before, after = artifact.text.lower(), proposal.artifact_after(artifact).lower()
    # In `cuda_${SERIES}.1_576.57`, the second number was released with the first. Where one piece
    # holds the whole version, the vendor's names say what the new name is.
    tied = re.search(rf"{re.escape(mention.version)}(_\d+\.[\d.]+)", before)
    is_split = notation.precision(mention.form, mention.version) < mention.version.count(".") + 1
    if is_split and tied and tied[1] in after:
        return True
    if ":" not in before or mention.kind in ("installer", "file"):
        return False
    old, new = (_FIXED_RELEASE.search(text) for text in (before, after))
    if (
        old
        and new
        and old[1] == new[1]
        and before[: old.end()] == after[: new.end()]
        and mention.is_spelled
    ):
        return not re.search(r"[-_]cp\d|\+cu", before)
    return any(found[0] in after for found in _DATE_OR_COMMIT.finditer(before))
