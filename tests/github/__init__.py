"""A stateful GitHub on loopback, over real bare repositories.

    with GitHub(folder) as hub:
        project = hub.create("acme/trainer", {"Dockerfile": "FROM ..."})
        subprocess.run(["upgrader", "run", "--offline"], env=os.environ | hub.env(project))
        project.ci.run(project.pulls[1].head, {"build": "success"})
        project.merge(project.pulls[1], "squash")

Every module in `routes/` is loaded, so a new one needs no change elsewhere. `validate.py` holds
the traffic against GitHub's own schemas.
"""

from tests.github.server import GitHub

__all__ = ["GitHub"]
