"""A real Ray cluster of two nodes with a core each, cut off from every network and from the driver's folder.

A Ray head asks cloud metadata addresses who it is, unless its home folder has a bootstrap file. So it gets one, and a
network namespace that has only loopback.
"""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

_APART = "unshare", "--map-root-user", "--net", "--mount"
_CLIENT_PORT = 10001


def possible():
    probe = [*_APART, "sh", "-c", "ip link set lo up && mount -t tmpfs none /mnt"]
    return (
        all(map(shutil.which, ("unshare", "nsenter", "ip")))
        and not subprocess.run(probe, capture_output=True).returncode
    )


@dataclass
class Nodes:
    pid: int
    address: str
    environment: dict
    client_address = f"ray://127.0.0.1:{_CLIENT_PORT}"

    @property
    def enter(self):
        """The words that run a command on the cluster's network."""
        return "nsenter", "--target", str(self.pid), "--user", "--net", "--preserve-credentials"

    def processes(self):
        """The command line of everything on that network, by process id."""
        found, ours = {}, Path(f"/proc/{self.pid}/ns/net").readlink()
        for folder in Path("/proc").glob("[0-9]*"):
            try:
                if (folder / "ns/net").readlink() == ours:
                    found[int(folder.name)] = (folder / "cmdline").read_text()
            except OSError:
                continue
        return found


@contextmanager
def two_nodes(hidden):
    """To the nodes, the folder `hidden` is empty."""
    # Ray's socket paths must be short.
    with TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
        environment = {
            "HOME": home,
            "RAY_TMPDIR": home,
            "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")),
            "HF_HUB_OFFLINE": "1",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }
        script = 'ip link set lo up && mount -t tmpfs none "$0" && exec "$@"'
        command = [*_APART, "sh", "-c", script, hidden, sys.executable, __file__]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=home, env=os.environ | environment, **pipes) as head:
            nodes = Nodes(head.pid, head.stdout.readline().strip(), environment)
            assert nodes.address, "the cluster did not start"
            try:
                yield nodes
            finally:
                for pid in nodes.processes():
                    try:
                        os.kill(pid, signal.SIGKILL)
                    except ProcessLookupError:
                        continue


if __name__ == "__main__":
    import socket

    from ray.cluster_utils import Cluster

    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == []
    node = {"num_cpus": 1, "object_store_memory": 2**28}
    cluster = Cluster(True, head_node_args=node | {"include_dashboard": False, "ray_client_server_port": _CLIENT_PORT})
    cluster.add_node(**node)
    print(cluster.address, flush=True)
    sys.stdin.read()
