"""Every connector, by its service."""

from settle.adapters.connectors.base import Connector
from settle.adapters.connectors.netsuite import NetSuite
from settle.adapters.connectors.plaid import Plaid
from settle.adapters.connectors.processors import Razorpay, Stripe
from settle.adapters.connectors.quickbooks import QuickBooks
from settle.core.erp.connections import Service

CONNECTORS: dict[Service, type[Connector]] = {
    "quickbooks": QuickBooks,
    "netsuite": NetSuite,
    "plaid": Plaid,
    "stripe": Stripe,
    "razorpay": Razorpay,
}
