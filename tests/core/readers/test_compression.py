import gzip
import json
import zipfile

import pytest

from agentscore_core import SessionError, load_sessions
from agentscore_core.readers import read_file
from agentscore_core.readers.io import compression
from core.packers import zstd

SESSION = json.dumps({"prompt": "Say hi", "actions": [], "report": "Hi."}).encode() + b"\n"
packers = pytest.mark.parametrize("pack", [gzip.compress, zstd.compress])


def test_compressed_logs_are_found_in_a_folder(tmp_path):
    (tmp_path / "a.json.gz").write_bytes(gzip.compress(SESSION))
    (tmp_path / "b.jsonl.zst").write_bytes(zstd.compress(SESSION))
    (tmp_path / "backup.tar.gz").write_bytes(gzip.compress(b"other"))
    assert [session.id for session in load_sessions(tmp_path)] == ["a", "b"]


@packers
def test_joined_files_are_read_to_the_end(read, pack):
    assert [len(session.turns) for session in read(pack(SESSION) + pack(SESSION))] == [1, 1]


def test_a_file_that_is_cut_short_gives_what_it_has_and_an_error(read):
    *sessions, error = read(gzip.compress(SESSION * 3)[:-8])
    assert len(sessions) == 3
    assert "cut short" in str(error)


def test_damage_is_named(read):
    assert "the compressed file is damaged" in str(read(gzip.compress(SESSION)[:-8] + bytes(8))[-1])


@packers
def test_a_bomb_is_refused(error_of, pack, monkeypatch):
    monkeypatch.setattr(compression, "MAX_UNPACKED_SIZE", 2**20)
    assert "too large: it unpacks to over 1 MB" in error_of(pack(b"\n" * 2**23))


def test_a_bomb_on_disk_is_refused_before_any_of_it_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(compression, "MAX_UNPACKED_SIZE", 2**20)
    (tmp_path / "log.gz").write_bytes(gzip.compress(SESSION * 2**16))
    (error,) = read_file(tmp_path / "log.gz")
    assert "too large" in str(error)


def test_a_file_that_is_compressed_twice_is_refused(error_of):
    assert "compressed twice" in error_of(gzip.compress(zstd.compress(SESSION)))


def test_a_zip_bomb_is_refused_by_its_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(compression, "MAX_UNPACKED_SIZE", 2**20)
    with zipfile.ZipFile(tmp_path / "log.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", b" " * 2**23)
    with pytest.raises(SessionError, match="too large"):
        load_sessions(tmp_path)
