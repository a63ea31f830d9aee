from settle.sim.faults import harness


def test_one_fault_of_each_kind_loses_and_repeats_nothing():
    report = harness.run(seed=1, count=10, quick=True)
    assert report.problems == []
    assert len(report.faults) == 10
    assert report.mails_in_doubt >= 1
