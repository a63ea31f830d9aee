import pytest

from tests.support.models import fake_models


@pytest.fixture
def org(org):
    """Alderwood owes two invoices that fell due today, and the first is for 40 cartons."""
    cartons = [{"sku": "CTN", "description": "Cartons", "quantity": 40, "amount": 1_000_00}]
    freight = [{"sku": "FRT", "description": "Freight", "quantity": 1, "amount": 200_00}]
    org.invoice("INV-7101", "alder", 1_200_00, lines=cartons + freight, po_number="PO-5521")
    org.invoice("INV-7102", "alder", 830_50)
    org.alder = org.one("customers", "alder")["id"]
    return org


@pytest.fixture
def model(monkeypatch):
    with fake_models(monkeypatch) as fake:
        yield fake
