"""A token or a GitHub App, from the environment."""

import os
import re
from functools import partial

from github import Auth
from jwt import PyJWTError

from upgrader.errors import UpgraderError
from upgrader.forge.api import Api, RenewingAuth
from upgrader.forge.limits import RateLimits
from upgrader.forge.model import RefusedError
from upgrader.host import Host, find_token


def sign_in(host: Host, target: str, limits: RateLimits | None = None) -> Api:
    """`target` is the `owner/name`, or the organisation, whose installation an App uses."""
    app_id, key = (os.environ.get(f"UPGRADER_APP_{n}", "").strip() for n in ("ID", "PRIVATE_KEY"))
    if app_id and key:
        return Api(host, _installation(host, target, app_id, key), limits)
    if app_id or key:
        raise UpgraderError("an App needs both UPGRADER_APP_ID and UPGRADER_APP_PRIVATE_KEY.")
    token = find_token()
    if not token:
        raise UpgraderError(
            f"no token for {host.name}. Set GITHUB_TOKEN or GH_TOKEN. "
            "'upgrader run --local' needs none."
        )
    if not re.fullmatch(r"[!-~]+", token):
        raise UpgraderError("the token holds a space or a special character. Copy it again.")
    return Api(host, Auth.Token(token), limits)


def _installation(host: Host, target: str, app_id: str, key: str) -> RenewingAuth:
    app = Auth.AppAuth(app_id, key.replace("\\n", "\n"))  # as one-line secrets hold it
    try:
        app.create_jwt()
    except (PyJWTError, ValueError, TypeError, AttributeError) as error:
        raise UpgraderError(
            "UPGRADER_APP_PRIVATE_KEY is no private key. Set it to the App's whole .pem file."
        ) from error
    api = Api(host, app)
    path = f"/{'repos' if '/' in target else 'orgs'}/{target}/installation"
    try:
        found = api.read(lambda: api.request("GET", path), "metadata: read")
    except RefusedError as error:
        raise UpgraderError(
            f"App {app_id} cannot act on {target} ({error.status}). Check UPGRADER_APP_ID and "
            "UPGRADER_APP_PRIVATE_KEY, and install the App there."
        ) from error
    requester = api.client.requester
    installation = partial(Auth.AppInstallationAuth, app, found["id"], requester=requester)
    return RenewingAuth(installation, found["permissions"])
