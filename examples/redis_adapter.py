"""An adapter for a real server: it starts a Redis of its own, and passes commands on.

nerode learn --exec 'python3 examples/redis_adapter.py' --reset reset --copies 2 \
    --alphabet 'AUTH secret,MULTI,EXEC,DISCARD,WATCH k,SET k v,GET k' --out redis.svg

It needs `redis-server` on the path. The server listens only on a Unix socket in a
private folder, so copies do not meet, and no other Redis is touched.
"""

import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing

PASSWORD = "secret"


class Connection:
    def __init__(self, path: str) -> None:
        with socket.socket(socket.AF_UNIX) as own:
            own.connect(path)
            self.stream = own.makefile("rwb")

    def ask(self, command: str) -> str:
        self.stream.write(command.encode() + b"\r\n")
        self.stream.flush()
        return self.reply()

    def reply(self) -> str:
        """Only the gist, since a finite machine has finitely many outputs."""
        line = self.stream.readline().decode().strip()
        if not line:
            raise ConnectionError("Redis closed the connection")
        sign, text = line[0], line[1:]
        if sign in "$*" and text == "-1":
            return "nil"
        if sign == "$":
            self.stream.read(int(text) + 2)
            return "value"
        if sign == "*":
            # EXEC has a result for each queued command, and there may be any number.
            for _ in range(int(text)):
                self.reply()
            return "results"
        return text.split()[0] if sign == "-" else text

    def close(self) -> None:
        self.stream.close()


def connect_when_ready(server: subprocess.Popen[bytes], path: str) -> Connection:
    while server.poll() is None:
        try:
            return Connection(path)
        except (FileNotFoundError, ConnectionRefusedError):
            time.sleep(0.01)
    sys.exit("redis-server did not start")


def serve(keeper: Connection, path: str) -> None:
    keeper.ask(f"AUTH {PASSWORD}")
    client = Connection(path)
    for line in sys.stdin:
        if line.strip() == "reset":
            # A session's state is in its connection, and the rest is in the keys.
            client.close()
            client = Connection(path)
            print(keeper.ask("FLUSHDB"), flush=True)
        else:
            print(client.ask(line.strip()), flush=True)


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/redis.sock"
        command = ["redis-server", "--port", "0", "--unixsocket", path]
        command += ["--save", "", "--requirepass", PASSWORD]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as server:
            try:
                with closing(connect_when_ready(server, path)) as keeper:
                    serve(keeper, path)
            finally:
                server.kill()


if __name__ == "__main__":
    main()
