import os

import pytest

from fumehood_core.folders import Folder


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/secret").write_text("secret")
    return tmp_path / "outside"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "inside").mkdir()
    with Folder(tmp_path / "inside") as folder:
        yield folder


def test_reading_follows_no_link_and_waits_on_no_pipe(folder, outside):
    (folder.path / "file").symlink_to(outside / "secret")
    (folder.path / "folder").symlink_to(outside)
    os.mkfifo(folder.path / "pipe")
    assert [folder.read(path) for path in ("file", "folder/secret", "pipe", "../outside/secret")] == [
        None
    ] * 4
    assert list(folder.files("")) == []


def test_writing_replaces_a_link_and_leaves_its_target(folder, outside):
    (folder.path / "file").symlink_to(outside / "secret")
    (folder.path / "folder").symlink_to(outside)
    folder.write("file", b"new")
    folder.write("folder/secret", b"new")
    assert (outside / "secret").read_text() == "secret"
    assert (folder.read("file"), folder.read("folder/secret")) == (b"new", b"new")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(folder):
    folder.write("file", b"old")
    with pytest.raises(OSError, match="full"), folder.replacing("file") as file:
        file.write(b"half of the n")
        raise OSError("full")
    assert {path.name: path.read_bytes() for path in folder.path.iterdir()} == {"file": b"old"}


def test_removing_the_last_file_removes_its_folders(folder):
    folder.write("a/b/c", b"")
    folder.remove("a/b/c")
    assert list(folder.path.iterdir()) == []
    folder.write("a/b/d", b"again")
    assert folder.read("a/b/d") == b"again"
