"""Which container images a file names with a version, so that each can be a toolkit."""

import re

_IMAGE = re.compile(
    r"(?:\bfrom[ \t]+(?:--\S+[ \t]+)*|--from=|docker://|\bdocker pull "
    r"|(?:image\w{0,20}|container)[\"']?(?:: +| ?= ?)[\"']?)"
    r"([a-z0-9][\w.-]{0,80}(?:/[\w.-]{1,80}){0,5}):v?\d{1,4}(?![\d/a-z])",
    re.ASCII,
)
_TAG = re.compile(r":v?\d.*")  # far quicker to search for


def image_toolkits(lowered: str) -> set[str]:
    """Such as `image:nginx`. Those that a toolkit file describes too are among them."""
    lines = {
        lowered[lowered.rfind("\n", 0, tag.start()) + 1 : tag.end()]
        for tag in _TAG.finditer(lowered)
    }
    names = (name.removeprefix("docker.io/") for line in lines for name in _IMAGE.findall(line))
    return {f"image:{name.removeprefix('library/')}" for name in names}
