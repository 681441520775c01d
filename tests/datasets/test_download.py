import functools
import hashlib
import threading
import time
import zipfile
from collections import Counter
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest

from um2l.datasets.checksums import DataError, checksum
from um2l.datasets.download import fetch

CONTENT = b"1,2,a\n"
FILE = {"path": "toy/toy.csv", "sha256": hashlib.sha256(CONTENT).hexdigest()}


@pytest.fixture
def get(tmp_path):
    def get(source, mirror=None):
        target = tmp_path / "downloads/toy.csv"
        target.parent.mkdir(exist_ok=True)
        try:
            fetch(FILE | source, target, tmp_path / "wheels", mirror)
        except DataError:
            assert not [file for file in target.parent.iterdir() if file.is_file()]
            raise
        return target.read_bytes()

    return get


@pytest.fixture
def traffic():
    """The paths that were `asked` for, and how often each is still to be `refused`."""
    return SimpleNamespace(asked=[], refused=Counter())


@pytest.fixture
def server(tmp_path, monkeypatch, traffic):
    """The address of a server on loopback."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "good.csv").write_bytes(CONTENT)
    (tmp_path / "bad.csv").write_bytes(b"<html>")

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            traffic.asked.append(self.path)
            if not traffic.refused[self.path]:
                return super().do_GET()
            traffic.refused[self.path] -= 1
            self.send_response(429)
            self.send_header("Retry-After", "37")
            self.end_headers()

    handler = functools.partial(Handler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    """A wheel in a folder that is pip's only index."""
    path = tmp_path / "toy_data-1.0-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("toy_data/toy.csv", CONTENT)
        info = "toy_data-1.0.dist-info"
        archive.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: toy-data\nVersion: 1.0")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", tmp_path.as_uri())
    return {"requirement": "toy-data==1.0", "sha256": checksum(path)}


def test_an_address_is_downloaded(get, server):
    assert get({"url": f"{server}/good.csv"}) == CONTENT


@pytest.mark.parametrize(("name", "cause"), [("bad.csv", "checksum"), ("gone.csv", "404")])
def test_a_failure_names_the_file_its_address_and_where_to_put_it(get, server, name, cause):
    with pytest.raises(DataError) as failure:
        get({"url": f"{server}/{name}"})
    for part in (cause, "toy/toy.csv", f"{server}/{name}", "downloads/toy.csv"):
        assert part in str(failure.value)


def test_the_mirror_comes_first_and_a_wrong_copy_there_is_not_passed_over(get, server, tmp_path):
    mirror = tmp_path / "mirror"
    (mirror / "toy").mkdir(parents=True)
    (mirror / FILE["path"]).write_bytes(b"edited")
    with pytest.raises(DataError, match=r"mirror/toy/toy\.csv has the checksum"):
        get({"url": f"{server}/good.csv"}, mirror)
    (mirror / FILE["path"]).write_bytes(CONTENT)
    assert get({"url": f"{server}/gone.csv"}, mirror) == CONTENT


def test_a_mistyped_mirror_is_refused(get, server, tmp_path):
    with pytest.raises(DataError, match="miror is not a folder"):
        get({"url": f"{server}/good.csv"}, tmp_path / "miror")


def test_a_wheel_is_checked_and_downloaded_once(get, wheel, tmp_path):
    member = {"member": "toy_data/toy.csv"}
    with pytest.raises(DataError, match=r"any\.whl has the checksum"):
        get(member | {"wheel": wheel | {"sha256": "0" * 64}})
    with pytest.raises(DataError, match="no such member"):
        get({"member": "other.csv", "wheel": wheel})
    next(tmp_path.glob("*.whl")).unlink()
    assert get(member | {"wheel": wheel}) == CONTENT


@pytest.fixture
def source(server, tmp_path):
    """Two numbered files on the server."""
    for number in (1, 2):
        (tmp_path / f"{number}.jpg").write_text(f"picture {number}")
    pinned = "4cea54f8073c3025e0601684d2d36f3c66d1e0457c62b990dc1250b5b4a69abf"
    return {"url": server + "/{}.jpg", "member": "toy/{}.jpg", "count": 2, "sha256": pinned}


def test_a_busy_server_is_waited_for_and_what_arrived_is_kept(
    get, source, traffic, tmp_path, monkeypatch
):
    monkeypatch.setattr(time, "sleep", (waits := []).append)
    traffic.refused["/2.jpg"] = 9
    with pytest.raises(DataError, match="429"):
        get(source)
    get(source)
    assert Counter(traffic.asked) == {"/1.jpg": 1, "/2.jpg": 10}
    assert set(waits) == {37}
    assert [file.name for file in (tmp_path / "downloads").iterdir()] == ["toy.csv"]


@pytest.mark.parametrize(("name", "n_requests"), [("all.zip", 1), ("gone.zip", 3), ("bad.csv", 3)])
def test_one_archive_is_tried_first(get, source, server, traffic, tmp_path, name, n_requests):
    with zipfile.ZipFile(tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in (2, 1):
            archive.write(tmp_path / f"{number}.jpg", f"top/{number}.jpg")
    get(source | {"archive": {"url": f"{server}/{name}", "member": "top/{}.jpg"}})
    assert len(traffic.asked) == n_requests


def test_numbered_files_are_pinned_together_wherever_each_comes_from(get, source, tmp_path):
    with pytest.raises(DataError, match="404"):
        get(source | {"count": 3})
    (tmp_path / "mirror/toy").mkdir(parents=True)
    (tmp_path / "mirror/toy/2.jpg").write_text("another picture")
    with pytest.raises(DataError, match="checksum"):
        get(source, tmp_path / "mirror")
    (tmp_path / "2.jpg").replace(tmp_path / "mirror/toy/2.jpg")
    get(source, tmp_path / "mirror")
    with zipfile.ZipFile(tmp_path / "downloads/toy.csv") as archive:
        assert [archive.read(f"{n}.jpg") for n in (1, 2)] == [b"picture 1", b"picture 2"]


def test_a_wheel_for_another_platform_can_be_named(get, wheel, tmp_path):
    universal = tmp_path / "toy_data-1.0-py3-none-any.whl"
    universal.rename(tmp_path / "toy_data-1.0-cp39-cp39-win_amd64.whl")
    pinned = wheel | {"platform": "win_amd64", "python": 39}
    assert get({"wheel": pinned, "member": "toy_data/toy.csv"}) == CONTENT


def test_named_files_give_the_zip_file_that_numbered_ones_give(tmp_path):
    (tmp_path / "1.csv").write_bytes(CONTENT)
    entry = zipfile.ZipInfo("1.csv")
    entry.create_system, entry.external_attr = 3, 0o644 << 16
    with zipfile.ZipFile(tmp_path / "expected.zip", "w") as archive:
        archive.writestr(entry, CONTENT)
    source = {"path": "all.zip", "sha256": checksum(tmp_path / "expected.zip"), "member": "{}.csv"}
    for parts in ({"names": ["1"]}, {"count": 1}):
        fetch(source | parts, tmp_path / "got.zip", tmp_path / "wheels", tmp_path)
        assert checksum(tmp_path / "got.zip") == source["sha256"]
