import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import qneuron
from qneuron._engine import ENGINE

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")

# This program simulates for hours.
ENDLESS = """OPENQASM 3.0; include "stdgates.inc"; qubit[24] q; h q;
for int i in [1:100000] { for int k in [0:22] { rx(0.1) q[k]; cx q[k], q[k + 1]; } }"""


def compute_activation(flipped_count):
    return qneuron.run(qneuron.neuron([-1] * flipped_count + [1] * (8 - flipped_count), [1] * 8)).activation


def get_engine_pid():
    compute_activation(0)
    return ENGINE._process.pid


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state != "" and not state.startswith("Z")


def test_one_process_serves_calls_and_survives_errors():
    pid = get_engine_pid()
    with pytest.raises(qneuron.QneuronError, match='"2" is not 1 or -1'):
        qneuron.hsgs([1, 2])
    assert get_engine_pid() == pid


def test_dead_engine_raises_and_restarts():
    pid = get_engine_pid()
    threading.Timer(0.2, os.kill, (pid, signal.SIGKILL)).start()
    with pytest.raises(qneuron.EngineError, match="exited with status -9"):
        qneuron.run(ENDLESS)
    assert get_engine_pid() != pid


def test_missing_engine_is_named(monkeypatch):
    ENGINE.stop()
    monkeypatch.setenv("QNEURON", "no-such-engine")
    with pytest.raises(qneuron.EngineError, match="no-such-engine"):
        compute_activation(0)


def test_ctrl_c_cancels_the_call():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with SIGINT ignored
    pid = get_engine_pid()
    threading.Timer(0.2, signal.pthread_kill, (threading.main_thread().ident, signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        qneuron.run(ENDLESS)
    assert not is_running(pid)
    assert compute_activation(2) == pytest.approx(0.25)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_children_get_their_own_results():
    pid, counts = get_engine_pid(), [*range(9)] * 4
    expected = pytest.approx([(1 - count / 4) ** 2 for count in counts])
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(compute_activation, counts)) == expected
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(compute_activation, counts) == expected
    assert get_engine_pid() == pid


def test_engine_exits_with_a_killed_parent():
    script = (
        f"import qneuron; qneuron.hsgs('+-'); print(qneuron._engine.ENGINE._process.pid, flush=True); qneuron.run({ENDLESS!r})"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        parent.kill()
    deadline = time.monotonic() + 60
    while is_running(pid) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(pid)


def test_changed_environment_reaches_the_engine(monkeypatch, tmp_path):
    for name in ("first", "second"):
        monkeypatch.setenv("HOME", str(tmp_path / name))
        monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
        qneuron.capacity.measure("sign", inputs=4, trials=2)
        assert (tmp_path / name).exists()


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space with prlimit")
def test_request_past_the_memory_limit_is_rejected():
    ENGINE.stop()
    pid = get_engine_pid()
    size = int(Path(f"/proc/{pid}/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    resource = pytest.importorskip("resource")
    resource.prlimit(pid, resource.RLIMIT_AS, (size + (256 << 20),) * 2)
    with pytest.raises(qneuron.QneuronError, match="the request: needs about 400 MiB"):
        qneuron.run(";" * (200 << 20))
    assert get_engine_pid() == pid
    ENGINE.stop()
