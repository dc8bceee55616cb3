"""Times fuzzyapp beside its peers, in one run on the same data and cores, and prints a Markdown table.

python benchmarks/speed.py              every case
python benchmarks/speed.py cmeans app   the cases whose module or function name holds one of these words
"""

import sys
from importlib import import_module
from pathlib import Path

from timing import Row


def seconds_text(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"


def line(row: Row) -> str:
    peer = ratio = target = ""
    if row.peer_seconds is not None:
        speedup = row.peer_seconds / row.seconds
        peer, ratio = f"{row.peer} {seconds_text(row.peer_seconds)}", f"{speedup:.2f}x"
        if row.target is not None:
            target = f"{row.target:.2g}x, {'met' if speedup >= row.target else '**missed**'}"
    return "| " + " | ".join([row.work, seconds_text(row.seconds), peer, ratio, target, row.check]) + " |"


def main(words: list[str]) -> None:
    print("| Work | fuzzyapp | Beside | Speed ratio | Target | Answers |\n|---|---|---|---|---|---|")
    for path in sorted(Path(__file__).parent.glob("speed_*.py")):
        for case in import_module(path.stem).CASES:
            if not words or any(word in f"{path.stem}.{case.__name__}" for word in words):
                for row in case():
                    print(line(row), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
