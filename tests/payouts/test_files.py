"""From a platform's statement file to its findings."""

from tests.support.merchants import disputes, findings

HEADER = "주문번호,주문일,주문금액,중개이용료,조정금액,입금금액"


def send(kitchen, *rows):
    file = ("정산.csv", "\n".join([HEADER, *rows]).encode("cp949"))
    sent = kitchen.call("POST", "/imports", files={"file": file}, data={"kind": "fees", "provider": "배달의민족"})
    assert kitchen.wait("imports", sent["id"])["error"] is None
    kitchen.run("2026-04-02")


def test_a_statement_with_korean_headers_is_audited_once_however_often_it_is_sent(kitchen):
    for _ in range(2):
        send(kitchen, 'BM-1,2026-02-10,"30,000","2,440",0,"27,560"', "BM-2,2026-02-11,50000,3400,-3000,43600")
    assert findings(kitchen) == [("BM-1", "rate_mismatch", 400, "filed"), ("BM-2", "unexplained_gap", 3_000, "asked")]
    assert len(disputes(kitchen)) == 1


def test_an_order_that_returns_in_the_next_file_does_not_replace_its_sale(kitchen):
    send(kitchen, "BM-1,2026-02-10,30000,2040,0,27960")
    for _ in range(2):
        send(kitchen, "BM-9,2026-03-10,30000,2040,0,27960", "BM-1,2026-02-10,0,2040,0,-2040")
    assert findings(kitchen) == [("BM-1", "rate_mismatch", 2_040, "filed")]
    assert kitchen.all("findings")[0]["statement"] == "2026-03"
