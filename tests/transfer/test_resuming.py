"""A large file whose link is lost goes on from what has arrived."""

import asyncio
import threading
from contextlib import nullcontext

import pytest

from farhand import limits
from farhand.errors import CopyError, LinkLostError
from farhand.gate import audit
from farhand.limits import MIB
from farhand.servers import config
from farhand.transfer import pump, remote, scripts
from tests.support.processes import wait_until
from tests.support.sshd import USERLANDS
from tests.transfer.destinations import TOOL_SETS
from tests.transfer.trees import described, make, noise, stages, texts

SIZE = 12 * MIB


def staged_bytes(folder):
    return sum(each.stat().st_size for each in folder.glob(".farhand-copy-*/**/*") if each.is_file())


@pytest.fixture
def lose_the_link(monkeypatch):
    """Each attempt meets the next fault, once it has staged 3 MiB more in `folder`."""

    def arrange(folder, *faults):
        waiting, counted = [*faults], pump.Pump._counted

        def interrupted(self, content, *hashes):
            for chunk in counted(self, content, *hashes):
                yield chunk
                if waiting and self._copied.sent_bytes >= 4 * MIB and not hasattr(self, "was_hit"):
                    self.was_hit = True
                    wait_until(lambda: staged_bytes(folder) >= self._copied.size - MIB)
                    waiting.pop(0)()

        monkeypatch.setattr(pump.Pump, "_counted", interrupted)

    return arrange


@pytest.mark.parametrize("userland", TOOL_SETS)
async def test_an_upload_goes_on_after_each_loss(relayed, cp, tmp_path, lose_the_link, userland):
    server, link = relayed(**USERLANDS[userland], rtt=0, unprivileged=True)
    source = make(tmp_path / "app", {"a": "new", "locked/large": noise(SIZE), "z": "new"})
    (source / "locked").chmod(0o555)
    lose_the_link(server.disk, link.cut, link.cut)
    cuts = []

    copied = await cp("app", "box:/srv", on_cut=cuts.append)

    assert described(server.disk / "app") == described(source)
    assert (len(cuts), copied.files, copied.size, stages(server.disk)) == (2, 3, SIZE + 6, [])
    assert link.carried < SIZE + 3 * MIB
    assert [record.outcome for record in audit.recent(9)] == ["done"]


@pytest.mark.parametrize(("driver", "destination"), [("python", "."), ("shell", "other:/srv")])
async def test_so_does_a_download_and_a_copy_between_servers(
    relayed, start_server, cp, tmp_path, lose_the_link, driver, destination
):
    server, link = relayed(driver, rtt=0)
    source = server.put("/srv/large", noise(2 * SIZE))  # more than is on its way at any time
    folder = start_server().register("other").disk if ":" in destination else tmp_path
    lose_the_link(folder, link.cut)
    cuts = []

    copied = await cp("box:/srv/large", destination, on_cut=cuts.append)

    assert described(folder / "large") == described(source)
    assert (len(cuts), stages(folder)) == (1, [])
    assert copied.sent_bytes < 2 * SIZE + MIB


async def test_a_server_that_has_not_noticed_the_loss_gives_up_its_stage(
    relayed, fleet, cp, tmp_path, lose_the_link
):
    server, link = relayed(rtt=0)
    source = make(tmp_path, {"large": noise(SIZE)}) / "large"
    host, loop = await fleet.host("box"), asyncio.get_running_loop()

    def fall_silent():
        link.strand()
        loop.call_soon_threadsafe(host.session.driver._link.abort, "it stopped answering")

    lose_the_link(server.disk, fall_silent)
    await cp("large", "box:/srv")

    assert (described(server.disk / "large"), stages(server.disk)) == (described(source), [])
    assert link.carried < SIZE + 2 * MIB


@pytest.mark.parametrize("is_upload", [True, False])
async def test_when_the_link_stays_down_the_same_copy_goes_on_later(
    relayed, fleet, cp, tmp_path, lose_the_link, monkeypatch, is_upload
):
    monkeypatch.setattr(limits, "RESUME_SECONDS", 0.01)
    server, link = relayed(rtt=0)
    (source, origin), (destination, target) = [("./", tmp_path), ("box:/srv/", server.disk)][
        :: 1 if is_upload else -1
    ]
    make(origin, {"from/large": noise(2 * SIZE)})
    folder, ends = make(target / "to", {"large": "old"}), (f"{source}from/large", f"{destination}to")
    lose_the_link(folder, link.go_down)

    with pytest.raises(CopyError, match=r"was lost.*Nothing was changed.*kept in .*/to/\.farhand-partial-"):
        await cp(*ends)
    wait_until(lambda: [*folder.glob(".farhand-partial-*")])
    assert (folder / "large").read_text() == "old"
    link.come_back()
    await fleet.refresh(config.load().server("box"))  # the copy could join a login that was turned away

    assert (await cp(*ends)).sent_bytes <= 2 * SIZE - 2 * MIB
    assert (described(folder / "large"), stages(folder)) == (described(origin / "from/large"), [])


async def test_a_server_removes_what_nobody_comes_back_for(relayed, cp, tmp_path, lose_the_link, monkeypatch):
    monkeypatch.setattr(limits, "RESUME_SECONDS", 0.01)
    monkeypatch.setattr(scripts, "KEPT_SECONDS", 1)
    server, link = relayed(rtt=0)
    make(tmp_path, {"large": noise(SIZE)})
    lose_the_link(server.disk, link.go_down)

    with pytest.raises(CopyError, match="for an hour"):
        await cp("large", "box:/srv")

    await asyncio.to_thread(wait_until, lambda: not stages(server.disk) and not server.session_processes())
    assert texts(server.disk) == {}


async def test_a_copy_of_small_files_just_fails_and_leaves_nothing(relayed, cp, tmp_path, lose_the_link):
    server, link = relayed(rtt=0)
    make(tmp_path / "app", {str(number): noise(400_000) for number in range(60)})
    lose_the_link(server.disk, link.cut)

    with pytest.raises(CopyError, match=r"connection to box was lost.*Nothing was changed\.$"):
        await cp("app", "box:/srv")

    await asyncio.to_thread(wait_until, lambda: not stages(server.disk) and not server.session_processes())
    assert (texts(server.disk), server.logins()) == ({}, 1)


@pytest.mark.parametrize("has_arrived", [False, True])
async def test_with_all_on_its_way_it_goes_on_only_if_nothing_was_published(
    relayed, cp, tmp_path, monkeypatch, has_arrived
):
    server, link = relayed(rtt=0)
    source = make(tmp_path, {"large": noise(3 * MIB)}) / "large"
    publish, attempts = remote.RemoteStage.publish, []

    def cut_once_it_is_published():
        wait_until((server.disk / "large").exists)
        link.cut()
        link.thaw()

    def lose_the_link(stage, sha256):
        attempts.append(stage)
        if len(attempts) == 1:
            wait_until(lambda: staged_bytes(server.disk) >= 2 * MIB)
            if has_arrived:
                link.freeze(replies_only=True)
                threading.Thread(target=cut_once_it_is_published).start()
            else:
                link.cut()
        return publish(stage, sha256)

    monkeypatch.setattr(remote.RemoteStage, "publish", lose_the_link)
    with pytest.raises(LinkLostError, match="is unknown") if has_arrived else nullcontext():
        await cp("large", "box:/srv")

    assert (described(server.disk / "large"), len(attempts)) == (described(source), 1 if has_arrived else 2)
    assert link.carried < 4.5 * MIB
