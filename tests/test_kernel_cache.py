"""No state of the cache folder, or of the home folder, stops a run."""

import errno
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from filelock import FileLock
from support import SMALL_STUDY, execute, small_project

from farina.engine import compiling, kernel_cache
from farina.parallel import in_parallel


def double_first(values):
    values[0] *= 2


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache"


def has_to_compile():
    """Run the kernel as a new process would."""
    compiling._kernels.pop(double_first, None)
    values = np.array([21.0])
    with numba.core.event.install_recorder("numba:compile") as compilations:
        compiling.run_kernel(double_first, values)
    assert values[0] == 42
    return bool(compilations.buffer)


def with_flipped_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda content: content[: len(content) // 2], lambda _: b"garbage" * 99, with_flipped_bit],
)
def test_a_damaged_kernel_is_compiled_again_and_kept(folder, damage):
    assert has_to_compile()
    (file,) = folder.rglob("*.nbc")
    file.write_bytes(damage(file.read_bytes()))
    assert has_to_compile()
    assert not has_to_compile()


def test_a_cache_folder_that_cannot_be_made(folder):
    folder.write_text("a file")
    assert has_to_compile()
    assert folder.read_text() == "a file"


def test_a_user_without_a_home(monkeypatch):
    def homeless(*_, **__):
        raise RuntimeError("could not determine the home directory")

    monkeypatch.setattr(kernel_cache, "user_cache_path", homeless)
    assert has_to_compile()


def test_a_lock_that_cannot_be_made(folder):
    has_to_compile()
    (file,) = folder.rglob("*.nbc")
    file.with_suffix(".lock").unlink(missing_ok=True)
    file.with_suffix(".lock").mkdir()
    assert not has_to_compile()
    file.unlink()
    assert has_to_compile()
    assert not has_to_compile()


def test_a_lock_that_is_never_released(folder, monkeypatch):
    has_to_compile()
    (file,) = folder.rglob("*.nbc")
    file.unlink()
    with FileLock(file.with_suffix(".lock")):
        with pytest.raises(ZeroDivisionError):  # the wait can be stopped
            in_parallel(lambda _: has_to_compile(), [0], 1, lambda _: 1 / 0)
        assert not file.exists()
        monkeypatch.setattr(kernel_cache, "_LONGEST_WAIT", 0.1)
        assert has_to_compile()


def test_a_full_disk(folder, monkeypatch):
    def fill_disk(path, content):
        path.write_text("the first bytes")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_disk)
    assert has_to_compile()
    assert {path.suffix for path in folder.glob("*/*")} <= {".lock"}


@pytest.mark.slow
def test_a_whole_run_without_a_home_folder_is_quiet(tmp_path):
    small_project(tmp_path, SMALL_STUDY + "training: {algorithm: momentum, epochs: 50}\n")
    home = tmp_path / "home"
    home.write_text("a file")
    folders = ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "MPLCONFIGDIR", "USERPROFILE", "LOCALAPPDATA")
    command = [sys.executable, "-m", "farina", "run", "studies/dough.yaml"]
    result = execute(*command, cwd=tmp_path, **dict.fromkeys(folders, str(home)))
    assert (tmp_path / "results/dough/report.html").is_file()
    assert [line for line in result.stderr.splitlines() if not line.startswith("[")] == []
