import click

from settle.cli import options


@click.command()
@click.option("--count", type=click.IntRange(1, 10_000), default=200, show_default=True, help="How many faults.")
@click.option("--seed", type=int, default=1, show_default=True)
@click.option("--quick", is_flag=True, help="Do not wait out the real timeouts for mail and the model.")
@options.as_json
def command(count: int, seed: int, quick: bool, as_json: bool) -> None:
    """Run the simulated company on throwaway servers while breaking them.

    Exits 1 if anything was lost or repeated. The servers log their distress to standard error.
    """
    import msgspec

    from settle.runtime.processes import interruptible
    from settle.sim.faults import harness

    with interruptible():
        report = harness.run(seed, count, quick, lambda done: click.echo(f"... {done}", err=as_json))
    summary = (
        f"{count} faults over {report.days} working days, {report.during_a_job} of them during a job; "
        f"{report.acknowledged_writes:,} acknowledged writes; {report.mails_received} mails."
    )
    verdict = report.problems or ["Nothing was lost or repeated, the books equal a clean run's, and they verify."]
    options.say(as_json, msgspec.to_builtins(report), "\n".join([summary, *verdict]))
    raise SystemExit(1 if report.problems else 0)
