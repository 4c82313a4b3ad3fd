"""A server that takes a step at a time, and locks after ten bad logins in a row.

nerode learn --exec 'python3 examples/login.py' --reset reset \
    --alphabet login,bad,data,logout --out login.dot
"""

import sys

TRIES = int(sys.argv[1]) if len(sys.argv) > 1 else 10


class Session:
    def __init__(self) -> None:
        self.is_logged_in = False
        self.failures = 0

    def step(self, request: str) -> str:
        if self.is_logged_in:
            self.is_logged_in = request != "logout"
            return {"data": "200 OK", "logout": "200 Bye"}.get(request, "409 Conflict")
        if request == "login" and self.failures >= TRIES:
            return "423 Locked"
        if request == "login":
            self.is_logged_in, self.failures = True, 0
            return "200 Welcome"
        self.failures += request == "bad"
        return "401 Unauthorized"


session = Session()
for line in sys.stdin:
    if line.strip() == "reset":
        session = Session()
        print("ready", flush=True)
    else:
        print(session.step(line.strip()), flush=True)
