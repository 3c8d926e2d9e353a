"""Who edited the text of a pull request, an issue or a comment."""

from dataclasses import dataclass
from functools import partial

from upgrader.forge import queries
from upgrader.forge.github import GitHubForge

_EDITS = "userContentEdits(first: 100) { nodes { editedAt diff editor { __typename login } } }"
_QUERY = f"""query($id: ID!) {{ node(id: $id) {{
  ... on PullRequest {{ {_EDITS} }} ... on Issue {{ {_EDITS} }} ... on IssueComment {{ {_EDITS} }}
}} }}"""


@dataclass(frozen=True)
class Revision:
    editor: str
    mine: bool
    text: str  # as the editor left it; empty if the revision was deleted


def revisions(forge: GitHubForge, node_id: str) -> list[Revision]:
    """Newest first."""
    call = partial(forge.api.graphql, _QUERY, {"id": node_id})
    edits = queries.nodes(forge.api.read(call, "pull-requests: read")["node"], "userContentEdits")
    found = []
    for edit in sorted(edits, key=lambda edit: edit["editedAt"], reverse=True):
        editor = queries.login(edit["editor"])
        found.append(Revision(editor, editor == forge.identity().name, edit["diff"] or ""))
    return found
