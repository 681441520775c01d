"""Get a pinned file from a mirror folder, an address or a wheel."""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NotRequired, TypedDict

from filelock import FileLock

from um2l.datasets.checksums import DataError, verify
from um2l.files.atomic import atomic_path

_CONNECTIONS = 4
_BUSY = (429, 500, 502, 503, 504)


class Wheel(TypedDict):
    """A compiled package has many wheels. `platform` and `python` name the one to get anywhere."""

    requirement: str
    sha256: str
    platform: NotRequired[str]
    python: NotRequired[int]


class Archive(TypedDict):
    """A zip file that holds all the parts of a source, each at the pattern `member`."""

    url: str
    member: str


class Source(TypedDict):
    """A file of the catalogue. It has either a `url`, or a `wheel` and a `member` of it.

    With a `count`, it is a zip file that we make of that many numbered files. `{}` stands for
    the number in their `url`, and in `member`, which is their path in a mirror. With `names`,
    it stands for each of those instead. An `archive` of them all is tried first.
    """

    path: str
    sha256: str
    url: NotRequired[str]
    wheel: NotRequired[Wheel]
    member: NotRequired[str]
    count: NotRequired[int]
    names: NotRequired[list[str]]
    archive: NotRequired[Archive]


def fetch(source: Source, target: Path, wheel_cache: Path, mirror: Path | None = None) -> None:
    """Write the file to `target`, or raise `DataError` and write nothing."""
    if mirror is not None and not mirror.is_dir():
        raise DataError(f"The data mirror {mirror} is not a folder.")
    try:
        with atomic_path(target) as scratch:
            if mirror is not None and (mirrored := mirror / source["path"]).exists():
                verify(mirrored, source["sha256"])
                shutil.copyfile(mirrored, scratch)
            elif "count" in source or "names" in source:
                _gather(source, scratch, mirror, target.with_name(f"{target.name}.parts"))
                verify(scratch, source["sha256"], "The zip file of its parts")
            else:
                _download(source, scratch, wheel_cache)
                verify(scratch, source["sha256"], "The download")
    except (DataError, OSError) as error:
        raise DataError(
            f"Cannot get {source['path']}. {error}\n"
            f"Its source is {address(source)}. Put a correct copy at {target}, or at "
            f"{source['path']} in the folder that data_mirror or UM2L_DATA_MIRROR names."
        ) from error


def address(source: Source) -> str:
    if "url" in source:
        return source["url"]
    return f"{source['member']} in the wheel {source['wheel']['requirement']}"


def _gather(source: Source, target: Path, mirror: Path | None, arrived: Path) -> None:
    """Downloads stay in the folder `arrived` until all are there, so a second try goes on."""
    parts = source.get("names") or [str(number + 1) for number in range(source["count"])]
    files = {}
    for part in parts:
        member = Path(source["member"].format(part))
        files[part] = arrived / member.name
        if mirror is not None and (mirror / member).exists():
            files[part] = mirror / member

    def missing() -> dict[str, Path]:
        return {part: file for part, file in files.items() if not file.exists()}

    def download(part: str) -> None:
        with atomic_path(files[part]) as scratch:
            _download_url(source["url"].format(part), scratch)

    arrived.mkdir(exist_ok=True)
    if "archive" in source and missing():
        try:
            _unpack(source["archive"], missing())
        except (OSError, KeyError, zipfile.BadZipFile) as error:
            print(f"The archive failed, so its files are fetched one by one: {error}")
    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        list(pool.map(download, missing()))
    # The same files always give the same bytes, so one checksum pins them all.
    with zipfile.ZipFile(target, "w") as archive:
        for file in files.values():
            entry = zipfile.ZipInfo(file.name)
            entry.create_system, entry.external_attr = 3, 0o644 << 16  # as on Unix, anywhere
            archive.writestr(entry, file.read_bytes())
    shutil.rmtree(arrived)  # also if the checksum fails, which cannot tell the part at fault


def _unpack(source: Archive, files: dict[str, Path]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        _download_url(source["url"], path := Path(folder, "archive.zip"))
        with zipfile.ZipFile(path) as archive:
            for part, file in files.items():
                with atomic_path(file) as scratch:
                    scratch.write_bytes(archive.read(source["member"].format(part)))


def _download_url(url: str, target: Path) -> None:
    """A busy server is asked again: when its Retry-After says, or after ever longer waits."""
    from requests import Session, adapters  # slow to import, and most files come from wheels

    retry = adapters.Retry(6, connect=2, backoff_factor=1, status_forcelist=_BUSY)
    with Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, adapters.HTTPAdapter(max_retries=retry))
        response = session.get(url, timeout=60)
    response.raise_for_status()
    target.write_bytes(response.content)


def _download(source: Source, target: Path, wheel_cache: Path) -> None:
    if "url" in source:
        _download_url(source["url"], target)
        return
    with zipfile.ZipFile(_cached_wheel(source["wheel"], wheel_cache)) as wheel:
        if source["member"] not in wheel.namelist():
            raise DataError("The wheel has no such member.")
        target.write_bytes(wheel.read(source["member"]))


def _cached_wheel(wheel: Wheel, cache: Path) -> Path:
    cache.mkdir(parents=True, exist_ok=True)
    path = cache / f"{wheel['requirement'].replace('==', '-')}.whl"
    with FileLock(path.with_suffix(".lock")):  # parallel jobs share one download
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=cache) as folder:
                downloaded = _pip_download(wheel, Path(folder))
                verify(downloaded, wheel["sha256"], downloaded.name)
                downloaded.replace(path)
    verify(path, wheel["sha256"])
    return path


def _pip_download(wheel: Wheel, folder: Path) -> Path:
    requirement = wheel["requirement"]
    # Wheels only: pip would run the build script of a source distribution.
    options = ["--no-deps", "--only-binary=:all:", "--ignore-requires-python", "--no-input"]
    if "platform" in wheel:
        options += [f"--platform={wheel['platform']}", f"--python-version={wheel['python']}"]
        options += ["--implementation=cp", f"--abi=cp{wheel['python']}"]
    command = [sys.executable, "-m", "pip", "--disable-pip-version-check", "download", *options]
    pip = subprocess.run([*command, "--dest", folder, requirement], capture_output=True, text=True)
    print(pip.stdout, pip.stderr)
    if pip.returncode:
        reason = pip.stderr.strip().rpartition("\n")[2]
        raise DataError(f"pip could not download {requirement}: {reason}")
    return next(folder.glob("*.whl"))
