#!/usr/bin/env python3
"""Print the window's resident size over a long animation, and over many restarts.

    xvfb-run -s '-screen 0 1440x900x24' memory.py target/release/loopscope [--minutes 30]
"""

import argparse
import contextlib
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

CHURN = Path(__file__).parent / "churn.html"
SAMPLES = 10


@contextlib.contextmanager
def window(loopscope: str) -> Iterator[int]:
    """Opens the animation, gives it the keyboard, and yields its process id."""
    with tempfile.TemporaryDirectory() as state:
        process = subprocess.Popen([loopscope, CHURN], env={**os.environ, "XDG_STATE_HOME": state})
        try:
            search = ["search", "--sync", "--all", "--onlyvisible", "--pid", str(process.pid), "--name", "loopscope"]
            xdotool(*search, "windowfocus", "--sync")
            yield process.pid
        finally:
            process.terminate()
            process.wait()


def xdotool(*arguments: str) -> None:
    subprocess.run(["xdotool", *arguments], check=True, timeout=600)


def resident_mib(pid: int) -> int:
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("loopscope", help="path of a release build")
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--restarts", type=int, default=1000)
    args = parser.parse_args()

    with window(args.loopscope) as pid:
        for sample in range(1, SAMPLES + 1):
            xdotool("key", "--repeat", str(args.restarts // SAMPLES), "--delay", "100", "ctrl+Return")
            print(f"{args.restarts // SAMPLES * sample:6} restarts {resident_mib(pid):5} MiB", flush=True)
    with window(args.loopscope) as pid:
        for sample in range(1, SAMPLES + 1):
            time.sleep(args.minutes * 60 / SAMPLES)
            print(f"{args.minutes / SAMPLES * sample:6.1f} minutes  {resident_mib(pid):5} MiB", flush=True)


if __name__ == "__main__":
    main()
