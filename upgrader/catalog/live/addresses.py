"""Where each query goes."""

from upgrader.catalog.queries import Query, Source
from upgrader.host import find_host
from upgrader.rulebook.settings import LookupSettings

NVIDIA = "https://developer.download.nvidia.com/compute"
PYTORCH = "https://download.pytorch.org/whl"
DOCKER_HUB = "docker.io"
DOCKER_HUB_API = "registry-1.docker.io"
GITHUB_API = "api.github.com"
# Each is mirrored by its host's name under `lookups.mirrors`.
INDEX_HOSTS = {
    Source.PYPI: "pypi.org",
    Source.CONDA: "api.anaconda.org",
    Source.NPM: "registry.npmjs.org",
    Source.END_OF_LIFE: "endoflife.date",
}


def address(query: Query, lookups: LookupSettings) -> str:
    if query.source in (Source.IMAGE, Source.IMAGE_TAGS):
        return _image(query.subject, lookups)
    if query.source in (Source.APT, Source.REDIST):
        return lookups.nvidia or NVIDIA
    if query.source == Source.WHEELS:
        return lookups.pytorch or PYTORCH
    if host := INDEX_HOSTS.get(query.source):
        return lookups.mirrors.get(host, f"https://{host}")
    if query.source is Source.CHECKSUM:
        return mirrored(query.subject, lookups)
    if query.source in (Source.GITHUB_RELEASES, Source.GITHUB_TAGS):
        return lookups.mirrors.get(GITHUB_API) or find_host().api
    return find_host().api


def mirrored(url: str, lookups: LookupSettings) -> str:
    """A download's address on the mirror of its host, if that has one."""
    host, slash, rest = url.partition("://")[2].partition("/")
    return f"{mirror}{slash}{rest}" if (mirror := lookups.mirrors.get(host.lower())) else url


def registry_name(host: str) -> str:
    """Docker Hub goes by three names."""
    return DOCKER_HUB if host in ("index.docker.io", DOCKER_HUB_API) else host


def _image(repository: str, lookups: LookupSettings) -> str:
    host, slash, name = repository.lower().partition("/")
    if not (slash and ("." in host or ":" in host or host == "localhost")):
        host, name = DOCKER_HUB, repository.lower()
    if (host := registry_name(host)) == DOCKER_HUB and "/" not in name:
        name = f"library/{name}"
    mirrors = {registry_name(key): mirror for key, mirror in lookups.mirrors.items()}
    if host not in mirrors:
        return f"https://{DOCKER_HUB_API if host == DOCKER_HUB else host}/v2/{name}"
    # A mirror's path is a prefix of the image's name, as with a Harbor proxy project.
    scheme, _, server, *prefix = mirrors[host].removesuffix("/v2").split("/")
    return "/".join([f"{scheme}//{server}/v2", *prefix, name])
