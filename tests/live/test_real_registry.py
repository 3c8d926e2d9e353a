"""The client against the reference registry. `.ci/steps/registry.sh` supplies the program."""

import base64
import hashlib
import json
import os
import re
import subprocess
from datetime import timedelta

import pytest
import requests

from upgrader.catalog.live import look_up
from upgrader.catalog.queries import Query, Source
from upgrader.rulebook.settings import LookupSettings

PROGRAM = os.environ.get("TEST_REGISTRY")
LOGIN = ("ci", "secret")
HTPASSWD = "ci:$2b$04$Jrm8T7s02flujZfyoAf4nuFMM3v915SJ4VlQNRo.QELozKk7efqt2\n"
OCI, DOCKER = "application/vnd.oci.image", "application/vnd.docker.distribution"

pytestmark = pytest.mark.skipif(not PROGRAM, reason="TEST_REGISTRY names no docker-registry")


@pytest.fixture
def registry(tmp_path):
    (tmp_path / "htpasswd").write_text(HTPASSWD)
    config = {
        "version": "0.1",
        "storage": {"filesystem": {"rootdirectory": str(tmp_path / "images")}},
        "http": {"addr": "127.0.0.1:0"},
        "auth": {"htpasswd": {"realm": "test", "path": str(tmp_path / "htpasswd")}},
    }
    (tmp_path / "registry.yml").write_text(json.dumps(config))
    command = [PROGRAM, "serve", tmp_path / "registry.yml"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        try:
            lines = (re.search(rb"listening on ([\d.:]+)", line) for line in process.stderr)
            yield f"http://{next(filter(None, lines))[1].decode()}"
        finally:
            process.terminate()


def descriptor(media_type, data):
    digest = f"sha256:{hashlib.sha256(data).hexdigest()}"
    return {"mediaType": media_type, "size": len(data), "digest": digest}


def push(registry, tag, media_type, **fields):
    data = json.dumps({"schemaVersion": 2, "mediaType": media_type, **fields}).encode()
    url, headers = f"{registry}/v2/nvidia/cuda/manifests/{tag}", {"Content-Type": media_type}
    requests.put(url, data, headers=headers, auth=LOGIN).raise_for_status()
    return descriptor(media_type, data)


def push_config(registry, media_type):
    config = descriptor(media_type, b"{}")
    url = requests.post(f"{registry}/v2/nvidia/cuda/blobs/uploads/", auth=LOGIN).headers["Location"]
    requests.put(url, b"{}", params={"digest": config["digest"]}, auth=LOGIN).raise_for_status()
    return {"config": config, "layers": []}


def test_tags_and_digests_of_a_private_registry(registry, tmp_path):
    platform = {"platform": {"os": "linux", "architecture": "amd64"}}
    oci = push_config(registry, f"{OCI}.config.v1+json")
    docker = push_config(registry, "application/vnd.docker.container.image.v1+json")
    pushed = {
        "oci": push(registry, "oci", f"{OCI}.manifest.v1+json", **oci),
        "docker": push(registry, "docker", f"{DOCKER}.manifest.v2+json", **docker),
    }
    for tag, kind in (
        ("oci", f"{OCI}.index.v1+json"),
        ("docker", f"{DOCKER}.manifest.list.v2+json"),
    ):
        pushed[f"{tag}-all"] = push(
            registry, f"{tag}-all", kind, manifests=[pushed[tag] | platform]
        )
    expected = {
        Query(Source.IMAGE, "nvidia/cuda", tag): {"exists": True, "digest": manifest["digest"]}
        for tag, manifest in pushed.items()
    } | {Query(Source.IMAGE, "nvidia/cuda", "12.7.0"): {"exists": False, "digest": ""}}
    tags, unknown = Query(Source.IMAGE_TAGS, "nvidia/cuda"), Query(Source.IMAGE, "no/such", "1")
    lookups = LookupSettings({"docker.io": registry}, cache=timedelta(0))

    assert look_up([*expected, tags], lookups) == {}

    login = {"auth": base64.b64encode(":".join(LOGIN).encode()).decode()}
    (tmp_path / "config.json").write_text(json.dumps({"auths": {registry: login}}))
    assert look_up([*expected, unknown], lookups) == expected
    assert sorted(look_up([tags], lookups)[tags]["tags"]) == sorted(pushed)
