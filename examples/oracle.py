"""nerode learn --exec 'python3 examples/oracle.py' --alphabet 0,1 --out five.svg"""

import sys


def accepts(symbols: list[str]) -> bool:
    """Put any model here. This one accepts the binary multiples of five."""
    return int("0" + "".join(symbols), 2) % 5 == 0


for line in sys.stdin:
    print(int(accepts(line.split())), flush=True)
