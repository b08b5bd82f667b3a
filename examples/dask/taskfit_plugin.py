"""Places Dask's resource-annotated tasks where their resources are free, through `taskfit serve`.

    dask scheduler --preload taskfit_plugin.py

A task waits in Dask's `no-worker` state and in taskfit's queue until some worker has room for it.
"""

from __future__ import annotations

import asyncio
import bisect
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
from distributed.protocol.pickle import dumps
from distributed.scheduler import TaskState, WorkerState

logger = logging.getLogger("distributed.taskfit")

# Dask does not tell a plugin when a worker's resources change or a task secedes.
POLL_SECONDS = 0.25
PREFERRED_WORKERS = 8
# Keeps a batch far below the longest line that the server takes.
MOST_IN_BATCH = 1000
# Long enough for a worker to have read what the scheduler last sent it.
FIRST_QUESTION_SECONDS = 0.05
# The engine's range with no decimals. Each of its five decimals takes a tenth of that.
LARGEST_AMOUNT = 9e18
MOST_DECIMALS = 5
LONGEST_NAME = 2048

Call = tuple[str, Sequence[Any]]
# Dask's priority, and the task's id as a number.
Turn = tuple[tuple[float, ...], int]


class RefusalError(ValueError):
    """The server would not make a call, which then changed nothing."""


class Taskfit:
    """A client of `taskfit serve`. A call blocks, for a fraction of a millisecond."""

    def __init__(self, command: Sequence[str]) -> None:
        # In a session of its own, Ctrl-C does not reach it. It ends when its input does.
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)

    def call(self, method: str, *params: object) -> Any:
        [result] = self.call_all([(method, params)])
        if isinstance(result, RefusalError):
            raise result
        return result

    def call_all(self, calls: Sequence[Call]) -> list[Any]:
        """One round trip for them all. A call that is refused has a RefusalError for its result."""
        assert self.process.stdin and self.process.stdout
        batch = [{"jsonrpc": "2.0", "id": method, "method": method, "params": params} for method, params in calls]
        self.process.stdin.write(json.dumps(batch).encode() + b"\n")
        self.process.stdin.flush()
        line = self.process.stdout.readline()
        if not line:
            raise ConnectionError("taskfit serve has ended")
        responses = json.loads(line)
        # A line that is refused whole gets one error, and no list.
        if not isinstance(responses, list):
            raise RefusalError(responses["error"]["message"])
        return [RefusalError(each["error"]["message"]) if "error" in each else each["result"] for each in responses]

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self.process.communicate()


class Order:
    """Numbers that rise with the waiting tasks' turns. Dask's priority is a tuple, and no one number can hold it."""

    SPACING = 2**16

    def __init__(self) -> None:
        self.turns: list[Turn] = []
        self.numbers: dict[Turn, int] = {}

    def add(self, turn: Turn) -> list[Turn]:
        """Returns the turns that have new numbers: this one, and as many neighbours as had to make way."""
        index = bisect.bisect(self.turns, turn)
        self.turns.insert(index, turn)
        reach = 0
        while True:
            start, stop = max(index - reach, 0), min(index + reach + 1, len(self.turns))
            count = stop - start
            below, above = self.bounds(start, stop)
            step = (above - below) // (count + 1)
            # The wider a stretch, the more room it must leave, so that renumbering it stays rare.
            if step >= min(count, self.SPACING):
                self.numbers.update(zip(self.turns[start:stop], itertools.count(below + step, step)))
                return self.turns[start:stop]
            reach = 2 * reach + 1

    def bounds(self, start: int, stop: int) -> tuple[int, int]:
        """The numbers on either side of these turns. Past the first turn and the last there is always room."""
        width = (stop - start + 1) * self.SPACING
        above = self.numbers[self.turns[stop]] if stop < len(self.turns) else None
        if start == 0:
            return (0, width) if above is None else (above - width, above)
        below = self.numbers[self.turns[start - 1]]
        return below, (below + width if above is None else above)

    def remove(self, turn: Turn) -> None:
        del self.turns[bisect.bisect_left(self.turns, turn)]
        del self.numbers[turn]


def is_countable(name: object, amount: float) -> bool:
    return isinstance(name, str) and 0 < len(name) <= LONGEST_NAME and amount > 0


def amounts(resources: Mapping[str, float] | None) -> dict[str, float | str]:
    counted = {name: amount for name, amount in (resources or {}).items() if is_countable(name, amount)}
    return {name: "Infinity" if amount > LARGEST_AMOUNT else float(amount) for name, amount in counted.items()}


def decimals_for(amount: float) -> int:
    return max(decimals for decimals in range(MOST_DECIMALS + 1) if amount <= LARGEST_AMOUNT / 10**decimals)


def is_managed(ts: TaskState) -> bool:
    """The rest are left to Dask: an actor may not wait, and a pinned task has its workers already."""
    if not ts.resource_restrictions or ts.actor or ts.worker_restrictions or ts.host_restrictions:
        return False
    return all(is_countable(name, amount) for name, amount in ts.resource_restrictions.items())


def priority_of(ts: TaskState) -> tuple[float, ...]:
    """NaN has no place in an order."""
    return tuple(0 if isinstance(part, float) and math.isnan(part) else part for part in ts.priority or ())


def task_spec(ts: TaskState) -> dict[str, object]:
    held: Counter[str] = Counter()
    for dependency in ts.dependencies:
        for ws in dependency.who_has or ():
            held[ws.address] += max(dependency.get_nbytes(), 1)
    holders = held.most_common(PREFERRED_WORKERS)
    return {
        "resources": amounts(ts.resource_restrictions),
        "prefer": [{"selector": {"address": address}, "weight": size} for address, size in holders],
    }


def worker_spec(ws: WorkerState, is_running: bool) -> dict[str, Any]:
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
        self.workers: dict[str, dict[str, Any]] = {}
        self.decimals: dict[str, int] = {}
        self.ids: dict[Key, str] = {}
        self.order = Order()
        # These two are by id. A task that has been cancelled is held until its thread ends.
        self.waiting: dict[str, tuple[TaskState, Turn]] = {}
        self.held: dict[str, tuple[Mapping[str, object], WorkerState]] = {}
        self.followers: set[asyncio.Task[None]] = set()
        self.refused: set[Key] = set()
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

    def transition(self, key: Key, start: str, finish: str, *args: Any, **kwargs: Any) -> None:
        if finish == "forgotten":
            self.refused.discard(key)
        self.sync_task(self.scheduler.tasks[key], may_still_run=finish not in ("memory", "erred"))

    def manages(self, ts: TaskState) -> bool:
        return is_managed(ts) and ts.key not in self.refused

    def take_over(self) -> None:
        """A plugin has no hook for placement, so this replaces two of Dask's internal methods."""
        decide = self.scheduler.decide_worker_non_rootish
        self.replace(self.scheduler, decide, lambda ts: self.granted.get(ts.key) if self.manages(ts) else decide(ts))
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
            results = self.taskfit.call_all(calls) if self.is_active else []
        except (OSError, ValueError):
            logger.exception("taskfit failed, so Dask places all tasks from now on")
            self.stop()
            return None
        for call, result in zip(calls, results, strict=False):
            if isinstance(result, RefusalError):
                asyncio.get_running_loop().call_soon(self.note_refusal, call, result)
        return results[-1] if results and not isinstance(results[-1], RefusalError) else None

    def note_refusal(self, call: Call, refusal: RefusalError) -> None:
        """One task or worker that taskfit cannot take is no reason to give up on the others."""
        method, params = call
        logger.warning("taskfit refused %s: %s", method, refusal)
        if method == "submit" and params[0]["id"] in self.waiting:
            ts, _ = self.waiting[params[0]["id"]]
            self.refused.add(ts.key)
            self.forget(ts)
            self.scheduler.transitions({ts.key: "processing"}, "taskfit-refusal")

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
        known = self.workers.get(address)
        if spec == known:
            return
        self.workers[address] = spec
        if self.widen_ranges(spec["resources"]):
            self.rebuild()
        elif known:
            self.change("updateWorker", address, spec)
        else:
            self.change("addWorker", {"id": address, **spec})

    def widen_ranges(self, resources: Mapping[str, float | str]) -> bool:
        """Returns whether some resource must give up decimals to reach these amounts."""
        needed = {name: decimals_for(amount) for name, amount in resources.items() if isinstance(amount, float)}
        fewer = {name: count for name, count in needed.items() if count < self.decimals.get(name, MOST_DECIMALS)}
        self.decimals.update(fewer)
        return bool(fewer)

    def rebuild(self) -> None:
        """An engine's ranges are fixed when it is made."""
        self.change("reset", {"decimals": dict(self.decimals)})
        self.change("createQueue")
        for address, spec in self.workers.items():
            self.change("addWorker", {"id": address, **spec})
        for task_id, (resources, ws) in self.held.items():
            if self.scheduler.workers.get(ws.address) is ws:
                self.change("adopt", {"id": task_id, "resources": resources}, ws.address)
        for task_id in self.waiting:
            self.submit(task_id)

    def sync_task(self, ts: TaskState, may_still_run: bool = False) -> None:
        if not ts.resource_restrictions or ts.key in self.granted:
            return
        if ts.state == "no-worker" and self.ids.get(ts.key) in self.waiting:
            return
        self.forget(ts, may_still_run)
        if ts.processing_on:
            self.adopt(ts, ts.processing_on)
        elif ts.state == "no-worker" and self.manages(ts):
            self.enqueue(ts)

    def adopt(self, ts: TaskState, ws: WorkerState) -> None:
        task_id = self.ids[ts.key] = str(next(self.numbers))
        resources = amounts(ts.resource_restrictions)
        self.held[task_id] = (resources, ws)
        self.change("adopt", {"id": task_id, "resources": resources}, ws.address)

    def enqueue(self, ts: TaskState) -> None:
        turn = (priority_of(ts), next(self.numbers))
        task_id = self.ids[ts.key] = str(turn[1])
        self.waiting[task_id] = (ts, turn)
        for _, number in self.order.add(turn):
            if number != turn[1]:
                self.change("cancel", str(number))
            self.submit(str(number))

    def submit(self, task_id: str) -> None:
        ts, turn = self.waiting[task_id]
        # Dask runs the lowest first, and taskfit the highest.
        self.change("submit", {"id": task_id, "priority": -self.order.numbers[turn], **task_spec(ts)})

    def dequeue(self, task_id: str) -> TaskState:
        ts, turn = self.waiting.pop(task_id)
        self.order.remove(turn)
        return ts

    def forget(self, ts: TaskState, may_still_run: bool = False) -> None:
        task_id = self.ids.pop(ts.key, None)
        if task_id in self.waiting:
            self.dequeue(task_id)
            self.change("cancel", task_id)
        elif task_id in self.held and may_still_run:
            follower = asyncio.create_task(self.release_once_ended(task_id, ts.key))
            self.followers.add(follower)
            follower.add_done_callback(self.followers.discard)
        elif task_id:
            self.release(task_id)

    def release(self, task_id: str) -> None:
        self.held.pop(task_id, None)
        self.change("release", task_id)

    async def release_once_ended(self, task_id: str, key: Key) -> None:
        """Dask cannot stop a thread, so a task that it gives up keeps its resources, and only its worker knows."""
        _, ws = self.held[task_id]
        await asyncio.sleep(FIRST_QUESTION_SECONDS)
        while self.is_active and self.scheduler.workers.get(ws.address) is ws and await self.is_running(key, ws):
            await asyncio.sleep(POLL_SECONDS)
        self.release(task_id)

    async def is_running(self, key: Key, ws: WorkerState) -> bool:
        # A local function is pickled whole, so the worker need not have this file.
        def look(dask_worker: Any) -> bool:
            return any(ts.key == key for ts in dask_worker.state.all_running_tasks)

        try:
            answer = await self.scheduler.rpc(ws.address).run(function=dumps(look))
        except OSError:
            return True
        except Exception as error:  # noqa: BLE001
            # Dask raises no narrower type for a blocked handler. To go on asking would hold the resources for ever.
            logger.warning("Cannot ask %s what it runs, so a cancelled task counts as ended: %r", ws.address, error)
            return False
        return answer.get("result") is True

    def dispatch(self) -> None:
        self.is_dispatch_due = False
        self.unsent.append(("dispatch", ()))
        started = (self.send() or {}).get("started", [])
        tasks = [(self.dequeue(placement["task"]), placement["worker"]) for placement in started]
        unstarted = [(ts, address) for ts, address in tasks if not self.start_task(ts, address)]
        # The worker paused since taskfit last heard, or Dask failed the task.
        for ts, _ in unstarted:
            self.sync_task(ts)
        for _, address in unstarted:
            self.sync_worker(address)

    def start_task(self, ts: TaskState, address: str) -> bool:
        ws = self.scheduler.workers.get(address)
        if ts.state == "no-worker" and ws and ws in self.scheduler.running:
            self.granted[ts.key] = ws
            self.scheduler.transitions({ts.key: "processing"}, "taskfit-dispatch")
            del self.granted[ts.key]
        if ts.processing_on:
            self.held[self.ids[ts.key]] = (amounts(ts.resource_restrictions), ts.processing_on)
        return ts.processing_on is not None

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
