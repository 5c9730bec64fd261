"""The app's guard, and what it does with files, without a browser."""

import http.client
import shlex
import socket
import sys
from pathlib import Path
from urllib.parse import quote, urlsplit

import psutil
import pytest
from clicking import serving
from hypothesis import given
from hypothesis import strategies as st
from support import contents, execute, refused

from farina.errors import FarinaError
from farina.pipeline.command_line import command_text
from farina.pipeline.project import Project
from farina.pipeline.receiving import receive_table
from farina.pipeline.starter import batch_file, leave_starter
from farina.pipeline.study_edits import change_setting
from farina.study_file import load_study

SOCKET = "_nicegui_ws/socket.io/?EIO=4&transport=websocket"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "ZmFyaW5hIGluIGEgdGVzdA==",
}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    base = tmp_path_factory.mktemp("served")
    (base / "outside.csv").write_text("a,b\n1,2\n")
    folder = base / "folder"
    (folder / "results").mkdir(parents=True)
    (folder / "own.csv").write_text("a,b\n1,2\n")
    (folder / "diary.docx").write_text("private")
    (folder / "results/link.csv").symlink_to(base / "outside.csv")
    with serving(folder) as address:
        yield urlsplit(address)


def status(served, path, method="GET", **headers):
    connection = http.client.HTTPConnection(served.hostname, served.port, timeout=30)
    connection.request(method, path, headers=headers)
    return connection.getresponse().status


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "headers", "allowed"), [("", {}, 200), ("files/own.csv", {}, 200), (SOCKET, UPGRADE, 101)]
)
def test_pages_files_and_the_socket_need_the_key_and_their_own_host_and_origin(served, path, headers, allowed):
    own = served.path + path
    assert status(served, own, **headers) == allowed
    assert status(served, own, Origin=f"http://{served.netloc}", **headers) == allowed
    assert status(served, f"/{path}", **headers) == 403
    assert status(served, f"/{'0' * 32}/{path}", **headers) == 403
    assert status(served, own, Host=f"rebound.example:{served.port}", **headers) == 403
    for origin in ("http://elsewhere.example", "null", f"http://127.0.0.1:{served.port + 1}"):
        assert status(served, own, Origin=origin, **headers) == 403


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    ["../outside.csv", "..\\outside.csv", "results/../../outside.csv", "results/link.csv", "diary.docx", "a\0.csv"],
)
def test_no_other_file_is_served(served, name):
    assert status(served, f"{served.path}files/{quote(name, safe='')}") == 404


@pytest.mark.slow
def test_it_listens_on_loopback_alone_and_refuses_an_oversize_upload_unread(served):
    listening = [
        own.laddr.ip for own in psutil.net_connections() if own.status == "LISTEN" and own.laddr.port == served.port
    ]
    assert listening == ["127.0.0.1"]
    assert status(served, f"{served.path}_nicegui/client/a/upload/1", "POST", **{"Content-Length": str(2**30)}) == 413


@pytest.mark.slow
def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "is in use" in refused("farina", "app", "--no-browser", "--port", port, cwd=tmp_path)


def test_other_commands_do_not_load_the_app(tmp_path):
    execute(
        sys.executable, "-c", "import sys, farina.cli, farina.api; assert 'nicegui' not in sys.modules", cwd=tmp_path
    )


@given(st.text() | st.sampled_from(["../up", "C:\\up\\x", "/etc/x", "CON", "nul ", "a:stream", ".hidden", "é" * 300]))
def test_a_table_lands_in_the_folder_whatever_it_is_called(tmp_path_factory, name):
    base = tmp_path_factory.mktemp("base")
    (base / "folder").mkdir()
    try:
        file = receive_table(Project(base / "folder"), f"{name}.csv", b"a,b\n")
    except FarinaError:
        assert contents(base) == {}
        return
    assert contents(base) == {f"folder/{file.name}": b"a,b\n"}
    assert file.stem.lower() not in ("con", "nul")
    assert not file.name.startswith((".", "-"))


def test_a_namesake_is_never_replaced_or_written_through(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "t (2).csv").symlink_to(tmp_path / "elsewhere.csv")
    names = [receive_table(project, "t.csv", content).name for content in (b"1", b"2", b"1", b"2")]
    assert names == ["t.csv", "t (3).csv"] * 2
    assert not (tmp_path / "elsewhere.csv").exists()


STUDY = """\
# Of the second trial
table: data/raw/t.csv   # as saved
inputs: [a, NO, '007']
outputs:
  - y
  - z
columns: {a: {min: 1e-3, unit: "%"}, NO: {levels: [001, 1.10, on, 2024-01-01]}}
goals:
  # the customer's wish
  y:
    aim: maximize
    weight: 2   # matters most
  z: minimize

# Fixed for the paper
seed: 7
"""


@pytest.mark.parametrize(
    "edits",
    [
        [("y", {"aim": "target", "target": 5, "weight": 2})],
        [("Z", {"aim": "within", "max": 0.5}), ("a", {"aim": "minimize"})],
        [("z", None)],
        [("y", None), ("z", None)],
        [("y", None), ("z", None), ("y", {"aim": "minimize"})],
    ],
)
def test_a_changed_goal_leaves_the_comments_and_the_other_settings(tmp_path, edits):
    file = tmp_path / "studies/t.yaml"
    file.parent.mkdir()
    file.write_text(STUDY)
    before = load_study(file)
    expected = {name: goal.aim for name, goal in before.goals.items()}
    for name, goal in edits:
        change_setting(Project(tmp_path), "t", ["goals", name], goal)
        expected[name.lower()] = goal and goal["aim"]
    after = load_study(file)
    assert {name: goal.aim for name, goal in after.goals.items()} == {
        name: aim for name, aim in expected.items() if aim
    }
    assert after.model_dump(exclude={"goals"}) == before.model_dump(exclude={"goals"})
    for comment in (
        "# Of the second trial",
        "# as saved",
        "# the customer's wish",
        "# matters most",
        "# Fixed for the",
    ):
        assert file.read_text().count(comment) == 1


def test_an_invalid_change_writes_nothing(tmp_path):
    file = tmp_path / "studies/t.yaml"
    file.parent.mkdir()
    file.write_text(STUDY)
    with pytest.raises(FarinaError, match="min is above max"):
        change_setting(Project(tmp_path), "t", ["goals", "y"], {"min": 2, "max": 1})
    assert file.read_text() == STUDY


@given(st.lists(st.text(), max_size=4))
def test_a_shown_command_gives_back_its_words(words):
    assert shlex.split(command_text(*words, is_windows=False)) == ["farina", *words]


def test_powershell_gets_each_special_word_in_single_quotes():
    words = ["run", "my table.xlsx", "-y", "$a*", "--limit", "it’s=..1", "4.10", "@x"]
    assert (
        command_text(*words, is_windows=True) == "farina run 'my table.xlsx' -y '$a*' --limit 'it’’s=..1' '4.10' '@x'"
    )


def test_the_starter_follows_python_unless_it_was_made_ones_own(tmp_path):
    file = leave_starter(Project(tmp_path))
    written = file.read_text()
    file.write_text(written.replace(sys.executable, str(Path("gone/python"))))
    assert leave_starter(Project(tmp_path)).read_text() == written
    file.write_text("my own")
    assert leave_starter(Project(tmp_path)).read_text() == "my own"


def test_a_batch_file_names_python_in_a_code_page_that_can_spell_it():
    assert b'"C:\\100%% Ren\x82\\python.exe"' in batch_file("C:\\100% René\\python.exe", "cp850")
    assert "chcp 65001" in batch_file("C:\\明\\python.exe", "cp850").decode().partition("明")[0]
