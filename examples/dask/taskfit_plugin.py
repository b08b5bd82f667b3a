"""Places Dask's resource-annotated tasks where their resources are free, through `taskfit serve`.

    dask scheduler --preload taskfit_plugin.py

A task waits in Dask's `no-worker` state and in taskfit's queue until some worker has room for it.
"""

from __future__ import annotations

import asyncio
import itertools
import json
import logging
import math
import shlex
import subprocess
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import Any

import dask.config
from dask.typing import Key
from distributed import Scheduler, SchedulerPlugin
from distributed.scheduler import TaskState, WorkerState

logger = logging.getLogger("distributed.taskfit")

# Dask does not tell a plugin when a worker's resources change or a task secedes.
POLL_SECONDS = 0.25
PREFERRED_WORKERS = 8
# Keeps a batch far below the longest line that the server takes.
MOST_IN_BATCH = 1000

Call = tuple[str, Sequence[object]]


class Taskfit:
    """A client of `taskfit serve`. A call blocks, for a fraction of a millisecond."""

    def __init__(self, command: Sequence[str]) -> None:
        # In a session of its own, Ctrl-C does not reach it. It ends when its input does.
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)

    def call(self, method: str, *params: object) -> Any:
        return self.call_all([(method, params)])[0]

    def call_all(self, calls: Sequence[Call]) -> list[Any]:
        """One round trip for them all."""
        assert self.process.stdin and self.process.stdout
        batch = [{"jsonrpc": "2.0", "id": method, "method": method, "params": params} for method, params in calls]
        self.process.stdin.write(json.dumps(batch).encode() + b"\n")
        self.process.stdin.flush()
        line = self.process.stdout.readline()
        if not line:
            raise ConnectionError("taskfit serve has ended")
        responses = json.loads(line)
        # A line that is refused whole gets one error, and no list.
        for response in responses if isinstance(responses, list) else [responses]:
            if "error" in response:
                raise ValueError(f"{response['id']}: {response['error']['message']}")
        return [response["result"] for response in responses]

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self.process.communicate()


def amounts(resources: Mapping[str, float] | None) -> dict[str, float | str]:
    positive = {name: float(amount) for name, amount in (resources or {}).items() if amount > 0}
    return {name: "Infinity" if math.isinf(amount) else amount for name, amount in positive.items()}


def is_managed(ts: TaskState) -> bool:
    """The rest are left to Dask: an actor may not wait, and a pinned task has its workers already."""
    if not ts.resource_restrictions or ts.actor or ts.worker_restrictions or ts.host_restrictions:
        return False
    return all(amount > 0 for amount in ts.resource_restrictions.values())


def task_spec(ts: TaskState) -> dict[str, object]:
    held: Counter[str] = Counter()
    for dependency in ts.dependencies:
        for ws in dependency.who_has or ():
            held[ws.address] += max(dependency.get_nbytes(), 1)
    holders = held.most_common(PREFERRED_WORKERS)
    # Dask runs the lowest of these tuples first, and taskfit the highest number.
    user, generation, order, *_ = (*(ts.priority or ()), 0, 0, 0)
    return {
        "resources": amounts(ts.resource_restrictions),
        "prefer": [{"selector": {"address": address}, "weight": size} for address, size in holders],
        "priority": -(user * 2**44 + generation * 2**24 + order),
    }


def worker_spec(ws: WorkerState, is_running: bool) -> dict[str, object]:
    return {
        "resources": amounts(ws.resources),
        "labels": {"address": ws.address},
        "maxTasks": ws.nthreads + len(ws.long_running),
        "draining": not is_running,
    }


class TaskfitPlugin(SchedulerPlugin):
    """`command` defaults to the Dask setting `taskfit.command`, and then to `taskfit serve`."""

    name = "taskfit"
    idempotent = True

    def __init__(self, command: str | None = None) -> None:
        self.command = command
        self.is_active = False
        self.is_dispatch_due = False
        self.unsent: list[Call] = []
        self.workers: dict[str, dict[str, object]] = {}
        self.ids: dict[Key, str] = {}
        self.waiting: dict[str, TaskState] = {}
        self.granted: dict[Key, WorkerState] = {}

    async def start(self, scheduler: Scheduler) -> None:
        self.scheduler = scheduler
        self.numbers = itertools.count()
        self.taskfit = Taskfit(shlex.split(self.command or dask.config.get("taskfit.command", "taskfit serve")))
        self.taskfit.call("createQueue")
        self.is_active = True
        self.cleanup = ExitStack()
        self.cleanup.callback(self.taskfit.close)
        self.cleanup.callback(asyncio.create_task(self.poll()).cancel)
        self.take_over()
        for address in scheduler.workers:
            self.sync_worker(address)
        for ts in list(scheduler.tasks.values()):
            self.sync_task(ts)

    async def close(self) -> None:
        self.stop()

    def add_worker(self, scheduler: Scheduler, worker: str) -> None:
        self.sync_worker(worker)

    def remove_worker(self, scheduler: Scheduler, worker: str, **kwargs: Any) -> None:
        self.sync_worker(worker)

    def transition(self, key: Key, *args: Any, **kwargs: Any) -> None:
        self.sync_task(self.scheduler.tasks[key])

    def take_over(self) -> None:
        """A plugin has no hook for placement, so this replaces two of Dask's internal methods."""
        decide = self.scheduler.decide_worker_non_rootish
        self.replace(self.scheduler, decide, lambda ts: self.granted.get(ts.key) if is_managed(ts) else decide(ts))
        if stealing := self.scheduler.extensions.get("stealing"):
            offer = stealing.put_key_in_stealable
            self.replace(stealing, offer, lambda ts: None if ts.resource_restrictions else offer(ts))
            for ts in [ts for ts in stealing.key_stealable if ts.resource_restrictions]:
                stealing.remove_key_from_stealable(ts)

    def replace(self, owner: object, method: Any, replacement: object) -> None:
        setattr(owner, method.__name__, replacement)
        self.cleanup.callback(delattr, owner, method.__name__)

    def stop(self) -> None:
        """Gives placement back to Dask, with the tasks that wait."""
        if self.is_active:
            self.is_active = False
            self.cleanup.close()
            asyncio.get_running_loop().call_soon(self.hand_back)

    def hand_back(self) -> None:
        if self.scheduler.plugins.get(self.name) is self:
            self.scheduler.remove_plugin(self.name)
        self.scheduler.transitions({ts.key: "processing" for ts in self.scheduler.unrunnable}, "taskfit-stop")

    def send(self) -> Any:
        """Makes the unsent calls, and returns the result of the last."""
        calls, self.unsent = self.unsent, []
        try:
            return self.taskfit.call_all(calls)[-1] if self.is_active else None
        except (OSError, ValueError):
            logger.exception("taskfit failed, so Dask places all tasks from now on")
            self.stop()

    def change(self, method: str, *params: object) -> None:
        """Sends it, and dispatches, once Dask's present round of transitions is over."""
        self.unsent.append((method, params))
        if len(self.unsent) >= MOST_IN_BATCH:
            self.send()
        if not self.is_dispatch_due:
            self.is_dispatch_due = True
            asyncio.get_running_loop().call_soon(self.dispatch)

    def sync_worker(self, address: str) -> None:
        ws = self.scheduler.workers.get(address)
        if ws is None:
            if self.workers.pop(address, None):
                self.change("removeWorker", address)
            return
        spec = worker_spec(ws, ws in self.scheduler.running)
        if address not in self.workers:
            self.change("addWorker", {"id": address, **spec})
        elif spec != self.workers[address]:
            self.change("updateWorker", address, spec)
        self.workers[address] = spec

    def sync_task(self, ts: TaskState) -> None:
        if not ts.resource_restrictions or ts.key in self.granted:
            return
        if ts.state == "no-worker" and self.ids.get(ts.key) in self.waiting:
            return
        self.forget(ts)
        task_id = str(next(self.numbers))
        if ts.processing_on:
            self.ids[ts.key] = task_id
            spec = {"id": task_id, "resources": amounts(ts.resource_restrictions)}
            self.change("adopt", spec, ts.processing_on.address)
        elif ts.state == "no-worker" and is_managed(ts):
            self.ids[ts.key] = task_id
            self.waiting[task_id] = ts
            self.change("submit", {"id": task_id, **task_spec(ts)})

    def forget(self, ts: TaskState) -> None:
        if task_id := self.ids.pop(ts.key, None):
            self.change("cancel" if self.waiting.pop(task_id, None) else "release", task_id)

    def dispatch(self) -> None:
        self.is_dispatch_due = False
        self.unsent.append(("dispatch", ()))
        started = (self.send() or {}).get("started", [])
        for ts, address in [(self.waiting.pop(placement["task"]), placement["worker"]) for placement in started]:
            self.start_task(ts, address)

    def start_task(self, ts: TaskState, address: str) -> None:
        ws = self.scheduler.workers.get(address)
        if ts.state == "no-worker" and ws and ws in self.scheduler.running:
            self.granted[ts.key] = ws
            self.scheduler.transitions({ts.key: "processing"}, "taskfit-dispatch")
            del self.granted[ts.key]
        if not ts.processing_on:
            # The worker paused since taskfit last heard, or Dask failed the task.
            self.sync_worker(address)
            self.sync_task(ts)

    async def poll(self) -> None:
        # Nor does Dask tell a plugin that it has been unregistered.
        while self in self.scheduler.plugins.values():
            for address in list(self.scheduler.workers):
                self.sync_worker(address)
            await asyncio.sleep(POLL_SECONDS)
        self.stop()


def dask_setup(scheduler: Scheduler) -> None:
    """What `--preload` calls."""
    scheduler.add_plugin(TaskfitPlugin())
