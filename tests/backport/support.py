"""A project with a release branch, and what people do in it."""

from tests.bot.support import comment_on

RELEASE = "release/1.0"
LABEL = f"backport {RELEASE}"


def dockerfile(cuda="11.8.0", packages="git"):
    return f"FROM nvidia/cuda:{cuda}-devel-ubuntu22.04\nRUN apt-get install -y {packages}\n"


FILES = {
    "Dockerfile": dockerfile(),
    "ci/build.sh": "#!/bin/sh\nexport CUDA_HOME=/usr/local/cuda-11.8\nmake\n",
    "train.py": "RATE = 1\n",
}


def proposed(project, *commits, labels=(LABEL,), **fields):
    """An open pull request with a commit for each set of files."""
    branch = f"work-{len(project.pulls)}"
    for number, files in enumerate(commits, 1):
        project.commit(branch, files, f"Step {number}", who=f"author{number}")
    pull = project.open_pull(branch, title="Mend things", who="author1", **fields)
    for label in labels:
        project.label(pull, label)
    return pull


def merged(project, *commits, method="squash", **options):
    pull = proposed(project, *commits, **options)
    project.merge(pull, method)
    return pull


def backports(project):
    return [pull for pull in project.pulls.values() if pull.branch.startswith("upgrader/backport-")]


def log(project, pull, form):
    span = f"{pull.base}..{pull.head}"
    return project.git("log", "--reverse", f"--format={form}", span).splitlines()


def report(pull):
    return comment_on(pull, "backports")
