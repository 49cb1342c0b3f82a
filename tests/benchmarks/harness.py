"""Timing and peak memory of a call, and printing them beside a target."""

import ctypes
import gc
import re
import time
from pathlib import Path
from typing import Any, NamedTuple

CASES = {}


def case(function):
    """Register a benchmark under its own name."""
    CASES[function.__name__] = function
    return function


class Run(NamedTuple):
    seconds: float
    megabytes: float
    result: Any


def _status(field):
    kilobytes = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes[1]) * 1024 / 1e6


def measure(function):
    """Run once. Memory is the peak resident size beyond that at the start (Linux)."""
    gc.collect()
    ctypes.CDLL("libc.so.6").malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, start = _status("VmRSS"), time.perf_counter()
    result = function()
    return Run(time.perf_counter() - start, _status("VmHWM") - before, result)


def race(title, sides, repeats=3):
    """Run the sides in turn; print and return each one's best time and worst peak."""
    print(f"\n{title}")
    rounds = [{name: measure(f) for name, f in sides.items()} for _ in range(repeats)]
    best = {}
    for name in sides:
        runs = [one[name] for one in rounds]
        run = min(runs, key=lambda run: run.seconds)
        best[name] = run = run._replace(megabytes=max(r.megabytes for r in runs))
        print(f"  {name:<34}{run.seconds:9.3f} s{run.megabytes:9.0f} MB")
    return best


def target(label, value, *, at_least=None, at_most=None):
    """Print a figure, and whether it meets its target."""
    met = value <= at_most if at_least is None else value >= at_least
    goal = f"<= {at_most:g}" if at_least is None else f">= {at_least:g}"
    print(f"  {label}: {value:.4g} (target {goal}: {'met' if met else 'MISSED'})")


def speedup(runs, peer, at_least):
    """Print how many times faster than ``peer`` the side named "ours" was."""
    ratio = runs[peer].seconds / runs["ours"].seconds
    target(f"times faster than {peer}", ratio, at_least=at_least)
