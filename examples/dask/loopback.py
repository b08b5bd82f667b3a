"""A Dask cluster in this process, unless a worker is given its own, whose parts talk over TCP on 127.0.0.1."""

from __future__ import annotations

import shlex
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dask.config
from distributed import Client, Nanny, Scheduler, Worker

HERE = Path(__file__).resolve().parent
SETTINGS = {
    "taskfit.command": shlex.join(["node", str(HERE.parents[1] / "dist/cli.js"), "serve"]),
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}
# By default, Dask listens on every interface.
LOOPBACK: dict[str, Any] = {"host": "127.0.0.1", "port": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"}


@dataclass
class Cluster:
    scheduler: Scheduler
    client: Any
    workers: list[Worker]
    stack: AsyncExitStack

    async def add_worker(self, resources: Mapping[str, float], threads: int = 4) -> Worker:
        worker = Worker(self.scheduler.address, resources=dict(resources), nthreads=threads, memory_limit=0, **LOOPBACK)
        self.workers.append(await self.stack.enter_async_context(worker))
        await self.client.wait_for_workers(len(self.scheduler.workers))
        return worker

    async def add_process(self, resources: Mapping[str, float]) -> str:
        """Returns the address of a worker that has a process of its own."""
        nanny = Nanny(self.scheduler.address, resources=dict(resources), nthreads=4, memory_limit=0, **LOOPBACK)
        await self.stack.enter_async_context(nanny)
        await self.client.wait_for_workers(len(self.scheduler.workers))
        return str(nanny.worker_address)


@asynccontextmanager
async def start_cluster(workers: Sequence[Mapping[str, float]], *, plugin: bool) -> AsyncIterator[Cluster]:
    """A worker of four threads for each set of resources."""
    async with AsyncExitStack() as stack:
        stack.enter_context(dask.config.set(SETTINGS))
        preload = [str(HERE / "taskfit_plugin.py")] if plugin else []
        scheduler = await stack.enter_async_context(Scheduler(preload=preload, **LOOPBACK))
        client = await stack.enter_async_context(Client(scheduler.address, asynchronous=True))
        cluster = Cluster(scheduler, client, [], stack)
        for resources in workers:
            await cluster.add_worker(resources)
        yield cluster
        # Otherwise Dask computes the client's results again as each worker leaves.
        await client.close()
