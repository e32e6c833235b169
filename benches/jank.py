#!/usr/bin/env python3
"""Compare the long tasks and dropped frames of the pages in jank/ with Chromium's, each in a real window.

    xvfb-run -s '-screen 0 1440x900x24' jank.py target/release/loopscope

Long tasks are what each page's PerformanceObserver saw. Dropped frames are read from each side's own
trace, between the page's two marks. Then it counts the frames that a healthy animation drops.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from compare import chromium_command

SECONDS = 9
LONG_TASKS = re.compile(r"LONG TASKS ([\d ]*);")
HERE = Path(__file__).parent
Events = list[dict]


def between_marks(trace: Path) -> Events:
    events = json.loads(trace.read_text())["traceEvents"]
    start, end = (next(event["ts"] for event in events if event["name"] == name) for name in ("from", "to"))
    return [event for event in events if start <= event.get("ts", 0) <= end]


def in_chromium(page: Path, trace: Path) -> tuple[list[int], list[int]]:
    flags = [
        "--trace-startup=-*,blink.user_timing,disabled-by-default-devtools.timeline.frame",
        "--trace-startup-format=json",
        f"--trace-startup-duration={SECONDS}",
        f"--trace-startup-file={trace}",
    ]
    with chromium_command(page, flags) as command:
        run = subprocess.run(["timeout", str(SECONDS + 9), *command], capture_output=True, text=True)
    dropped = {event["args"]["frameSeqId"] for event in between_marks(trace) if event["name"] == "DroppedFrame"}
    # Refreshes in a row keep the same distance from their place in the list.
    stalls = Counter(refresh - index for index, refresh in enumerate(sorted(dropped)))
    return durations(run.stderr), list(stalls.values())


def in_loopscope(binary: str, page: Path, trace: Path) -> tuple[list[int], list[int]]:
    run = subprocess.run([binary, page, "--for", f"{SECONDS}s", "--trace", trace], capture_output=True, text=True)
    dropped = (event["args"]["refreshes"] for event in between_marks(trace) if event["name"] == "dropped")
    return durations(run.stdout), list(dropped)


def durations(log: str) -> list[int]:
    return [int(duration) for duration in LONG_TASKS.search(log)[1].split()]


def main(binary: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        theirs, ours = Path(folder) / "chromium.json", Path(folder) / "loopscope.json"
        for page in sorted((HERE / "jank").resolve().iterdir()):
            sides = {"chromium": in_chromium(page, theirs), "loopscope": in_loopscope(binary, page, ours)}
            for side, (tasks, dropped) in sides.items():
                print(f"{page.stem:14}{side:11}dropped: {dropped!s:24} long tasks, ms: {tasks}", flush=True)
        subprocess.run([binary, HERE.parent / "examples/pages/jank.html", "--for", "30s", "--report", ours], check=True)
        frames = json.loads(ours.read_text())["frames"]
        print(f"a healthy animation dropped {frames['dropped']} of {frames['dropped'] + frames['presented']} frames")


if __name__ == "__main__":
    main(sys.argv[1])
