from tests.github.fixtures import hub  # noqa: F401
