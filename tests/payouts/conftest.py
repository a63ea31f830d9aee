import pytest

from tests.support.merchants import contract


@pytest.fixture
def shop(found):
    return found("INR")


@pytest.fixture
def kitchen(found):
    company = found("KRW")
    contract(company, 680)
    return company
