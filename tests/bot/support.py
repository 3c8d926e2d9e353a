"""A small GPU project for the bot to work on."""

import re

from tests.github.ci import Job
from tests.github.model import PERSON

RULE = ".github/upgrades/cuda.yml"
SETTINGS = ".github/upgrader.yml"
BRANCH = "upgrader/cuda"


def dockerfile(cuda, rest=""):
    return f"FROM nvidia/cuda:{cuda}-devel-ubuntu22.04\n{rest}\n\n\nCOPY . /src\n"


def rule(to="12.4.1", rest=""):
    return f"upgrade:\n  cuda: {{from: 11.8, to: {to}}}\n{rest}"


FILES = {
    "Dockerfile": dockerfile("11.8.0"),
    "ci/build.sh": "#!/bin/sh\nexport CUDA_HOME=/usr/local/cuda-11.8\nmake\n",
    "README.md": "A trainer.\n",
    RULE: rule(),
}

# Someone must provision a runner, which the bot cannot know about.
QUESTION = {
    ".github/workflows/gpu.yml": """
        on: pull_request
        jobs:
          test:
            runs-on: [self-hosted, cuda-11.8]
            steps: [{run: make test}]
    """
}


def writes(hub):
    return [f"{request.method} {request.path}" for request in hub.requests if request.is_write]


def comment_on(pull, kind="checks"):
    (comment,) = [each for each in pull.comments if each.body.startswith(f"<!-- upgrader:{kind} ")]
    return comment.body


def failed_job(step, *output):
    """A job whose log is laid out as the Actions runner's is."""
    lines = ["##[group]Run ./setup", "##[endgroup]", "error: harmless, in an earlier step"]
    lines += ["##[group]Run ./job || echo error", "shell: /usr/bin/bash", "##[endgroup]", *output]
    lines += ["##[error]Process completed with exit code 1.", "Post job cleanup."]
    log = "".join(f"2026-01-05T10:00:00.1234567Z {line}\n" for line in lines)
    return Job("failure", {"Set up": "success", step: "failure"}, log)


def tick(project, thing, label, who=PERSON):
    """As GitHub's page saves it, with CRLF."""
    body, found = re.subn(rf"\[ \](?= <!--.*?--> {re.escape(label)})", "[x]", thing.body, count=1)
    assert found, thing.body
    project.edit(thing, re.sub(r"\r?\n", "\r\n", body), who)


def reply_to(pull, comment):
    return comment_on(pull, f"reply-{comment.id}")
