import random
import subprocess
import sys
import time

import pytest

from finagent.errors import NoData, ProviderDown
from finagent.fetching.cache import Cache
from finagent.fetching.fetcher import LIFETIMES, Fetcher, counting_requests
from finagent.fetching.parallel import in_parallel

WORKER = """
import sys
from pathlib import Path
from finagent.fetching.cache import Cache

cache, me = Cache(Path(sys.argv[1]), 10_000_000), sys.argv[2]
print("ready", flush=True)
sys.stdin.readline()
for n in range(25):
    cache.put(f"{me}/{n}", [me, n])
    cache.put("shared", [me] * 200)
    assert cache.get(f"{me}/{n}").value == [me, n]
    assert len(set(cache.get("shared").value)) == 1
"""


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "cache", 1_000_000)


def failing(**how):
    def load():
        raise ProviderDown("Down.", **how)

    return load


def test_eight_processes_share_one_cache(cache):
    command = [sys.executable, "-c", WORKER, str(cache.path.parent)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    workers = [subprocess.Popen([*command, str(n)], text=True, **pipes) for n in range(8)]
    assert [worker.stdout.readline() for worker in workers] == ["ready\n"] * 8
    for worker in workers:
        print(file=worker.stdin, flush=True)
    assert [(worker.communicate()[1], worker.returncode) for worker in workers] == [("", 0)] * 8
    assert all(cache.get(f"{me}/{n}").value == [str(me), n] for me in range(8) for n in range(25))


@pytest.mark.parametrize(
    "damage",
    [
        lambda good: b"not a database" * 100,
        lambda good: b"",
        lambda good: good[: len(good) // 2],
        lambda good: good[:4096] + b"\xff" * (len(good) - 4096),
    ],
)
def test_a_corrupt_cache_rebuilds_itself(cache, damage):
    cache.put("old", 1)
    cache.path.write_bytes(damage(cache.path.read_bytes()))
    assert cache.get("old") is None
    cache.put("new", 2)
    assert cache.get("new").value == 2


def test_a_cache_that_cannot_be_written_fails_no_request(tmp_path):
    (tmp_path / "file").touch()
    assert Fetcher("test", Cache(tmp_path / "file/cache", 1000)).get("k", "quote", lambda: 7).data == 7


def test_size_is_bounded_and_the_newest_entries_stay(tmp_path):
    cache, noise = Cache(tmp_path, 200_000), random.Random(1)
    for n in range(150):
        cache.put(str(n), noise.randbytes(noise.choice([100, 2100, 9000])).hex())
        assert cache.path.stat().st_size <= 200_000
    assert cache.get("0") is None
    assert all(cache.get(str(n)) for n in range(140, 150))


@pytest.mark.parametrize("kind", LIFETIMES)
def test_a_reply_is_reused_for_the_lifetime_of_its_kind(cache, later, kind):
    fetcher = Fetcher("test", cache)
    assert fetcher.get("k", kind, lambda: 1).provenance["cached"] is False
    later(LIFETIMES[kind] - 20)
    assert fetcher.get("k", kind, lambda: 2).data == 1
    later(21)
    assert fetcher.get("k", kind, lambda: 3).data == 3


def test_parallel_callers_share_one_request(cache):
    def slow():
        time.sleep(0.05)
        return 1

    with counting_requests() as sent:
        replies = in_parallel(lambda _: Fetcher("test", cache).get("k", "quote", slow), range(6))
    assert ([reply.data for reply in replies], sent) == ([1] * 6, ["test"])


def test_a_partial_reply_is_brief_and_never_replaces_a_good_one(cache, later):
    fetcher = Fetcher("test", cache)
    fetcher.get("k", "quote", lambda: {"price": 1}, bool)
    later(61)
    assert fetcher.get("k", "quote", dict, bool).data == {}
    assert Fetcher("test", cache, mode="stale").get("k", "quote", failing()).data == {"price": 1}
    later(31)
    assert fetcher.get("k", "quote", lambda: {"price": 2}, bool).data == {"price": 2}


def test_accounts_do_not_share_replies(cache):
    Fetcher("test", cache, scope="a").get("k", "quote", lambda: 1)
    with pytest.raises(NoData):
        Fetcher("test", cache, scope="b", mode="stale").get("k", "quote", failing())


@pytest.mark.parametrize(("retry", "tries"), [(True, 2), (False, 1)])
def test_retries_are_bounded_and_then_the_source_is_left_alone(cache, later, retry, tries):
    with counting_requests() as sent:
        for key in "ab":
            with pytest.raises(ProviderDown, match="Down") as caught:
                Fetcher("test", cache, retries=1).get(key, "quote", failing(retry=retry, pause=600))
    assert (len(sent), caught.value.pause) == (tries, 600)
    later(601)
    assert Fetcher("test", cache).get("a", "quote", lambda: 1).data == 1
