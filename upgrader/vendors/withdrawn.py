"""Images that their vendor has deleted."""

from upgrader.catalog.catalog import Catalog
from upgrader.catalog.cuda import Status, image_status
from upgrader.index.artifacts import artifacts_of, image_of
from upgrader.index.index import Index
from upgrader.index.model import Mention


def why_withdrawn(index: Index, catalog: Catalog, mention: Mention) -> str:
    """Empty if the version is in no such image."""
    if (mention.toolkit, mention.kind) != ("cuda", "image"):
        return ""
    tags = (image.tag for image in map(image_of, artifacts_of(index, mention)) if image)
    is_gone = any(image_status(catalog, tag.lower()) is Status.WITHDRAWN for tag in tags)
    return "image withdrawn by NVIDIA" if is_gone else ""
