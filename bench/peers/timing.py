"""How the peers are timed, and the rows that `./weft bench` reads: workload, peer, microseconds and a note."""

import math
import statistics
import sys
import time


def measure(workload, peer, make, calls=10, note="", per=1, wait=lambda result: None):
    """Median over 7 batches of the wall time per call; `make` does the untimed set-up."""
    try:
        run = make()
        for _ in range(2):
            wait(run())
        batches = []
        for _ in range(7):
            start = time.perf_counter()
            for _ in range(calls):
                result = run()
            wait(result)
            batches.append((time.perf_counter() - start) / calls / per * 1e6)
        print(f"{workload}\t{peer}\t{statistics.median(batches):.2f}\t{note}", flush=True)
    except Exception as error:
        print(f"{workload}\t{peer}\tfailed\t{error!r:.200}", flush=True)


def quickly(run, wait, warm_up):
    """Microseconds a call, as the median of up to 5 batches of 4 ms. None starts after 100 ms, and a slower call is made once."""

    def seconds(calls):
        start = time.perf_counter()
        for _ in range(calls):
            result = run()
        wait(result)
        return time.perf_counter() - start

    spent = 0
    while spent < warm_up:
        spent += (each := seconds(1))
    if each > 0.1:
        return each * 1e6
    calls, batches = math.ceil(0.004 / each), []
    while len(batches) < 5 and sum(batches) < 0.1:
        batches.append(seconds(calls))
    return statistics.median_high(batches) / calls * 1e6


def attempt(name, workload):
    try:
        workload()
    except Exception as error:
        print(f"{name}\t-\tfailed\t{error!r:.200}", flush=True)


def together(*tables):
    """Joins tables of workloads. A name that several have runs each, also where another's library is missing."""
    names = dict.fromkeys(name for table in tables for name in table)
    return {name: lambda name=name: [attempt(name, table[name]) for table in tables if name in table] for name in names}


def run_all(workloads, names, libraries, after_each=lambda: None):
    """Runs the named workloads or else all, and prints the versions of the libraries that they used.

    The name "-" stands for the lines of standard input. Each is answered at once, and the line "# done" ends the answer.
    """
    asked = names == ["-"]
    for name in map(str.strip, sys.stdin) if asked else names or workloads:
        attempt(name, lambda: workloads[name]())
        after_each()
        if asked:
            print("# done", flush=True)
    used = [f"{name} {getattr(sys.modules[name], '__version__', '?')}" for name in libraries if name in sys.modules]
    if used:
        print("# " + ", ".join(used))
