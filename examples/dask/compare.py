"""Times the same workloads on a real Dask cluster, with Dask's default settings and with the plugin."""

from __future__ import annotations

import argparse
import asyncio
import logging
import random
import statistics
import time
from dataclasses import dataclass

from loopback import start_cluster


@dataclass
class Workload:
    name: str
    gpus: list[int]
    # Each task holds one GPU, and sleeps for this long.
    seconds: list[float]


def workloads(seed: int) -> list[Workload]:
    chance = random.Random(seed)
    varied = [chance.expovariate(1 / 0.5) for _ in range(96)]
    return [
        Workload("4, 2, 1 and 1 GPUs; 96 tasks of 0.5 s", [4, 2, 1, 1], [0.5] * 96),
        Workload("8 x 1 GPU; 96 tasks of 0.5 s on average", [1] * 8, varied),
        Workload("4 x 2 GPUs; 2,000 tasks of 5 ms", [2] * 4, [0.005] * 2000),
    ]


async def measure(workload: Workload, *, plugin: bool) -> float:
    async with start_cluster([{"GPU": count} for count in workload.gpus], plugin=plugin) as cluster:
        start = time.perf_counter()
        await cluster.client.gather(cluster.client.map(time.sleep, workload.seconds, resources={"GPU": 1}, pure=False))
        return time.perf_counter() - start


async def compare(runs: int) -> None:
    print(f"{f'Median of {runs}':42}{'Dask':>10}{'plugin':>10}{'GPU time':>10}")
    for repeats in zip(*(workloads(seed) for seed in range(runs)), strict=True):
        rows = [
            (await measure(one, plugin=False), await measure(one, plugin=True), sum(one.seconds) / sum(one.gpus))
            for one in repeats
        ]
        medians = "".join(f"{statistics.median(column):8.2f} s" for column in zip(*rows, strict=True))
        print(f"{repeats[0].name:42}{medians}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    logging.disable(logging.INFO)
    asyncio.run(compare(parser.parse_args().runs))
