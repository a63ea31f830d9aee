"""From the files that a merchant really has to a finding or a match."""

from tests.support.merchants import disputes, findings


def test_a_statement_with_korean_headers_is_audited_once_however_often_it_is_sent(kitchen):
    rows = [
        "주문번호,주문일,주문금액,중개이용료,조정금액,입금금액",
        'BM-1,2026-02-10,"30,000","2,440",0,"27,560"',
        'BM-2,2026-02-11,"50,000","3,400","-3,000","43,600"',
    ]
    for name in ("배달의민족 정산.csv", "배달의민족 정산 (1).csv"):
        sent = kitchen.call(
            "POST", "/imports", files={"file": (name, "\n".join(rows).encode("cp949"))}, data={"kind": "fees"}
        )
        assert kitchen.wait("imports", sent["id"])["status"] == "done"
        kitchen.run("2026-03-02")
    assert findings(kitchen) == [("BM-1", "rate_mismatch", 400, "filed"), ("BM-2", "unexplained_gap", 3_000, "asked")]
    assert len(disputes(kitchen)) == 1
