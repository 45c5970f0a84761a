"""The jobs panel, in a browser."""

from playwright.sync_api import expect

from tests.jobs.watching import many_jobs
from tests.page.clicks import button, item
from tests.support.cli import farhand
from tests.support.processes import named

DAEMON = "nohup sleep 300 & echo up"


def test_what_remains_of_an_old_job_is_shown_among_many_and_can_be_stopped(page, server):
    farhand("job", "start", "box", DAEMON)
    many_jobs(server, 150)

    button(page, "Remote jobs").click()
    job = item(page, DAEMON)
    expect(job.get_by_text("Processes remain", exact=True)).to_be_visible()
    expect(button(job, "Forget")).to_have_count(0)
    expect(item(page, "echo 149")).to_be_visible()
    expect(item(page, "echo 0")).to_have_count(0)
    button(page, "Show older jobs").click()
    expect(item(page, "echo 0")).to_be_visible()

    button(page, "Forget finished").click()
    expect(item(page, "echo 149")).to_have_count(0)
    button(job, "Stop").click()
    button(job, "Forget").click()
    expect(page.get_by_text("No jobs.")).to_be_visible()
    assert not named("sleep", server.session_processes())
