from tests.github.fixtures import app, hub  # noqa: F401
