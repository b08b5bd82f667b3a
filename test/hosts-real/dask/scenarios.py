"""The plugin on a real Dask cluster. dask.test.ts runs each scenario by name, with Dask's own state checks on."""

import asyncio
import logging
import math
import random
import sys
import tempfile
import threading
import time
from contextlib import asynccontextmanager
from fractions import Fraction
from pathlib import Path

import dask.config
from distributed import Scheduler, SchedulerPlugin, get_worker, wait, worker_client
from distributed.core import Status
from loopback import start_cluster
from taskfit_plugin import Order, TaskfitPlugin

GPU = {"GPU": 1}
EVERY_GATE = "*"
# The workers run in this process, so a scenario decides when each task ends.
sys.modules["gates"] = gates = type(sys)("gates")
gates.opened = set()
gates.changed = threading.Condition()


def hold(gate, *inputs):
    """Returns its worker's address, once the gate is open."""
    import gates

    with gates.changed:
        assert gates.changed.wait_for(lambda: gates.opened & {gate, EVERY_GATE}, 100)
    return get_worker().address


def open_gate(name):
    with gates.changed:
        gates.opened.add(name)
        gates.changed.notify_all()


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


class Audit(SchedulerPlugin):
    """Checks each assignment against Dask's own records, in exact fractions."""

    def __init__(self, scheduler):
        self.scheduler = scheduler
        self.order = []
        self.overcommitted = []
        scheduler.add_plugin(self)

    def transition(self, key, start, finish, **kwargs):
        ts = self.scheduler.tasks[key]
        if finish != "processing" or not ts.resource_restrictions:
            return
        self.order.append(key)
        ws = ts.processing_on
        for name in ts.resource_restrictions:
            used = sum(Fraction(str((other.resource_restrictions or {}).get(name, 0))) for other in ws.processing)
            if used > ws.resources[name]:
                self.overcommitted.append(key)


class Errors(logging.Handler):
    """Dask only logs what a plugin or a callback raises."""

    def __init__(self):
        super().__init__()
        self.messages = []
        for name in ["distributed.scheduler", "distributed.taskfit", "asyncio"]:
            logging.getLogger(name).addHandler(self)

    def emit(self, record):
        if record.exc_info:
            self.messages.append(self.format(record))


@asynccontextmanager
async def running(workers, plugin=True):
    async with start_cluster(workers, plugin=plugin) as cluster:
        cluster.audit = Audit(cluster.scheduler)
        cluster.errors = Errors().messages
        try:
            yield cluster
            assert cluster.errors == [], cluster.errors
            cluster.scheduler.validate_state()
        finally:
            open_gate(EVERY_GATE)


async def submit(cluster, key, state, *inputs, resources=GPU, **options):
    """A task that ends when the gate of its name opens."""
    future = cluster.client.submit(hold, key, *inputs, key=key, resources=resources, **options)
    await until(lambda: state_of(cluster, key) == state)
    return future


def state_of(cluster, key):
    ts = cluster.scheduler.tasks.get(key)
    return ts and ts.state


def assert_exact_and_empty(cluster):
    plugin = cluster.scheduler.plugins["taskfit"]
    assert cluster.audit.overcommitted == []
    assert plugin.taskfit.call("placements") == plugin.taskfit.call("pending") == []
    assert plugin.ids == plugin.waiting == plugin.held == plugin.granted == plugin.order.numbers == {}


async def fill_unequal_workers(cluster):
    futures = cluster.client.map(hold, ["all"] * 4, resources=GPU, pure=False)
    await until(lambda: len(cluster.audit.order) >= 4)
    open_gate("all")
    return await cluster.client.gather(futures)


async def dask_alone_queues_behind_a_busy_gpu():
    async with running([{"GPU": 3}, {"GPU": 1}], plugin=False) as cluster:
        await fill_unequal_workers(cluster)
        assert cluster.audit.overcommitted != []


async def the_plugin_uses_the_free_gpu():
    async with running([{"GPU": 3}, {"GPU": 1}]) as cluster:
        addresses = await fill_unequal_workers(cluster)
        assert [addresses.count(worker.address) for worker in cluster.workers] == [3, 1]
        assert_exact_and_empty(cluster)


async def a_mixed_graph_gives_the_right_result():
    def add(*numbers):
        time.sleep(0.005)
        return sum(numbers) + 1

    chance = random.Random(1)
    shapes = [None, GPU, {"GPU": 0.25}, {"GPU": 2}, {"GPU": 0.5, "memory": 16e9}, {"licence": 1}]
    async with running([{"GPU": 2, "memory": 32e9}, GPU, {"licence": math.inf}, {}]) as cluster:
        futures, expected = [], []
        for index in range(300):
            inputs = chance.sample(range(index), min(index, chance.randrange(3)))
            options = {"key": ("add", index), "resources": chance.choice(shapes)}
            futures.append(cluster.client.submit(add, *(futures[i] for i in inputs), **options))
            expected.append(sum(expected[i] for i in inputs) + 1)
        assert await cluster.client.gather(futures) == expected
        assert_exact_and_empty(cluster)


async def a_burst_of_several_batches_loses_nothing():
    sys.modules["taskfit_plugin"].MOST_IN_BATCH = 7
    async with running([GPU, GPU], plugin=False) as cluster:
        await cluster.client.register_plugin(TaskfitPlugin())
        futures = cluster.client.map(abs, range(-50, 0), resources=GPU)
        assert await cluster.client.gather(futures) == list(range(50, 0, -1))
        assert_exact_and_empty(cluster)


async def priorities_hold_and_cancelled_or_failed_tasks_leave_nothing():
    async with running([GPU]) as cluster:
        first = await submit(cluster, "first", "processing")
        low, dropped, high = [
            await submit(cluster, key, "no-worker", priority=priority)
            for key, priority in [("low", -1), ("dropped", 5), ("high", 2)]
        ]
        failing = cluster.client.submit(math.sqrt, -1, key="failing", resources=GPU, retries=1)
        await dropped.cancel()
        await until(lambda: state_of(cluster, "failing") == "no-worker" and not state_of(cluster, "dropped"))
        for key in ["first", "low", "high"]:
            open_gate(key)
        await wait([first, low, high, failing])
        assert cluster.audit.order == ["first", "high", "failing", "failing", "low"], cluster.audit.order
        assert failing.status == "error"
        assert_exact_and_empty(cluster)


def hold_until_file(folder, name):
    """Like `hold`, for a worker in another process."""
    Path(folder, f"{name}.started").write_text(get_worker().address)
    while not Path(folder, name).exists():
        time.sleep(0.01)
    return get_worker().address


async def among_processes_a_cancelled_task_keeps_its_gpu_until_its_thread_ends():
    with tempfile.TemporaryDirectory() as folder:
        async with running([]) as cluster:

            def start(name, **options):
                return cluster.client.submit(hold_until_file, folder, name, key=name, resources=GPU, **options)

            first = await cluster.add_process({"GPU": 1, "DISK": 1e14})
            cancelled = start("cancelled", priority=math.inf)
            await until(Path(folder, "cancelled.started").exists)
            second = await cluster.add_process(GPU)
            busy = start("busy")
            await until(Path(folder, "busy.started").exists)
            await cancelled.cancel()
            await until(lambda: not state_of(cluster, "cancelled"))
            following, last = start("following"), start("last", priority=-1)
            await until(lambda: state_of(cluster, "last"))
            Path(folder, "busy").touch()
            await until(Path(folder, "following.started").exists)
            assert state_of(cluster, "last") == "no-worker"
            Path(folder, "cancelled").touch()
            Path(folder, "last").touch()
            assert await last == first
            Path(folder, "following").touch()
            assert await cluster.client.gather([busy, following]) == [second, second]
            assert_exact_and_empty(cluster)


async def among_processes_a_high_priority_keeps_the_order_of_the_graph():
    with tempfile.TemporaryDirectory() as folder:
        async with running([]) as cluster:
            await cluster.add_process(GPU)
            first = cluster.client.submit(hold_until_file, folder, "first", resources=GPU)
            await until(Path(folder, "first.started").exists)
            futures = cluster.client.map(abs, range(60), resources=GPU, priority=10**6)
            await until(lambda: len(cluster.scheduler.unrunnable) == len(futures))
            expected = [ts.key for ts in sorted(cluster.scheduler.unrunnable, key=lambda ts: ts.priority)]
            Path(folder, "first").touch()
            await wait([first, *futures])
            assert cluster.audit.order[1:] == expected


async def a_worker_that_will_not_say_what_runs_does_not_lose_its_gpu():
    async with running([GPU]) as cluster:
        cluster.workers[0].blocked_handlers = ["run"]
        cancelled = await submit(cluster, "cancelled", "processing")
        await until(lambda: cluster.workers[0].state.executing)
        await cancelled.cancel()
        following = await submit(cluster, "following", "processing")
        open_gate(EVERY_GATE)
        await following
        assert_exact_and_empty(cluster)


async def tasks_start_in_dasks_order_whatever_their_priorities():
    priorities = [10**6, 0, math.inf, 0.25, -math.inf, 10**18, 10**18 + 1, 1e-9, -(10**6)]
    async with running([GPU]) as cluster:
        futures = [await submit(cluster, "first", "processing")]
        for index, priority in enumerate(priorities):
            keys = [f"task{index}-{number}" for number in range(30)]
            futures += cluster.client.map(abs, range(30), key=keys, resources=GPU, priority=priority)
        await until(lambda: len(cluster.scheduler.unrunnable) == len(futures) - 1)
        expected = [ts.key for ts in sorted(cluster.scheduler.unrunnable, key=lambda ts: ts.priority)]
        open_gate("first")
        await wait(futures)
        assert cluster.audit.order[1:] == expected
        assert_exact_and_empty(cluster)


async def numbers_keep_the_order_of_turns_however_they_arrive():
    chance = random.Random(1)
    for arrange in [sorted, lambda turns: sorted(turns, reverse=True), lambda turns: chance.sample(turns, len(turns))]:
        order = Order()
        between = arrange([((1, number), number) for number in range(3000)])
        renumbered = sum(len(order.add(turn)) for turn in [((0,), -1), ((2,), -2), *between])
        numbers = [order.numbers[turn] for turn in sorted(order.numbers)]
        assert numbers == sorted(set(numbers)) and len(numbers) == 3002
        assert renumbered < 30 * len(numbers), renumbered


async def one_odd_task_or_worker_leaves_the_plugin_on_for_the_rest():
    many = {f"kind{number}": 1 for number in range(300)}
    async with running([GPU]) as cluster:
        before = [await submit(cluster, "running", "processing"), await submit(cluster, "waiting", "no-worker")]
        await cluster.add_worker({"DISK": 1e14, "TAPE": 1e30, "": 1})
        await cluster.add_worker(many)
        disks = [await submit(cluster, "disk", "processing", resources={"DISK": 6e13})]
        disks.append(await submit(cluster, "more disk", "no-worker", resources={"DISK": 6e13}))
        for index, resources in enumerate([{"TAPE": 1e29}, {"": 1}, many]):
            assert await cluster.client.submit(abs, -index, resources=resources) == index
        assert [state_of(cluster, future.key) for future in before] == ["processing", "no-worker"]
        before.append(await submit(cluster, "unordered", "no-worker", priority=math.nan))
        open_gate(EVERY_GATE)
        await cluster.client.gather(before + disks)
        assert_exact_and_empty(cluster)


async def a_task_goes_to_its_input_unless_that_worker_is_full():
    async with running([GPU, GPU, GPU]) as cluster:
        holder = cluster.workers[2].address
        data = await cluster.client.scatter(b"x" * 10_000, workers=[holder])
        near = await submit(cluster, "near", "processing", data)
        open_gate("far")
        assert await cluster.client.submit(hold, "far", data, resources=GPU) != holder
        open_gate("near")
        assert await near == holder


async def workers_may_leave_join_and_gain_resources():
    async with running([GPU]) as cluster:
        moved = await submit(cluster, "moved", "processing")
        await cluster.workers[0].close(executor_wait=False)
        await until(lambda: state_of(cluster, "moved") == "no-worker")
        joined = await cluster.add_worker(GPU)
        open_gate("moved")
        assert await moved == joined.address
        await until(lambda: not cluster.scheduler.plugins["taskfit"].followers)
        large = await submit(cluster, "large", "no-worker", resources={"GPU": 2})
        await joined.set_resources(GPU=2)
        open_gate("large")
        assert await large == joined.address
        assert_exact_and_empty(cluster)


async def a_paused_worker_gets_nothing():
    sys.modules["taskfit_plugin"].POLL_SECONDS = 1000  # So that only a dispatch can discover the pause.
    async with running([GPU, GPU], plugin=False) as cluster:
        await cluster.client.register_plugin(TaskfitPlugin())
        paused, other = sorted(cluster.workers, key=lambda worker: worker.address)
        paused.status = Status.paused
        await until(lambda: len(cluster.scheduler.running) == 1)
        open_gate("task")
        assert await cluster.client.submit(hold, "task", resources=GPU) == other.address
        assert_exact_and_empty(cluster)


async def a_task_that_waits_for_others_gives_up_its_thread():
    def parent():
        with worker_client() as client:
            return client.submit(abs, -7, resources=GPU).result()

    async with running([]) as cluster:
        await cluster.add_worker({"GPU": 2}, threads=1)
        assert await cluster.client.submit(parent, resources=GPU) == 7


async def pinned_tasks_and_actors_are_left_to_dask():
    async with running([GPU, GPU]) as cluster:
        first, second = (worker.address for worker in cluster.workers)
        pinned = await submit(cluster, "pinned", "processing", workers=[first])
        open_gate("free")
        assert await cluster.client.submit(hold, "free", resources=GPU) == second
        open_gate("pinned")
        assert await pinned == first
        assert await cluster.client.submit(abs, -1, resources={"GPU": 0}) == 1
        actor = await cluster.client.submit(Fraction, 3, actor=True, resources=GPU)
        assert await actor.as_integer_ratio() == (3, 1)
        assert_exact_and_empty(cluster)


async def only_unannotated_tasks_can_be_stolen():
    async with running([GPU]) as cluster:
        futures = [await submit(cluster, "gpu", "processing"), await submit(cluster, "cpu", "processing", resources={})]
        assert [ts.key for ts in cluster.scheduler.extensions["stealing"].key_stealable] == [futures[1].key]


async def it_can_be_registered_and_unregistered_under_load():
    async with running([GPU], plugin=False) as cluster:
        before = await submit(cluster, "before", "processing")
        await cluster.client.register_plugin(TaskfitPlugin())
        plugin = cluster.scheduler.plugins["taskfit"]
        await cluster.client.register_plugin(TaskfitPlugin())
        during = await submit(cluster, "during", "no-worker")
        assert len(plugin.taskfit.call("placements")) == len(plugin.taskfit.call("pending")) == 1
        await cluster.client.unregister_scheduler_plugin("taskfit")
        await until(lambda: state_of(cluster, "during") == "processing")
        open_gate("before")
        open_gate("during")
        await cluster.client.gather([before, during])
        assert plugin.taskfit.process.returncode == 0


async def dask_takes_over_if_the_server_dies():
    async with running([GPU]) as cluster:
        futures = [await submit(cluster, "first", "processing"), await submit(cluster, "second", "no-worker")]
        cluster.scheduler.plugins["taskfit"].taskfit.process.kill()
        open_gate("first")
        open_gate("second")
        await cluster.client.gather(futures)
        assert "Dask places all tasks" in cluster.errors.pop()
        assert "taskfit" not in cluster.scheduler.plugins
        assert cluster.scheduler.decide_worker_non_rootish.__func__ is Scheduler.decide_worker_non_rootish


async def the_server_ends_with_the_scheduler():
    async with running([GPU]) as cluster:
        process = cluster.scheduler.plugins["taskfit"].taskfit.process
        assert process.poll() is None
    assert process.returncode == 0


if __name__ == "__main__":
    with dask.config.set({"distributed.scheduler.validate": True, "distributed.worker.validate": True}):
        asyncio.run(asyncio.wait_for(globals()[sys.argv[1]](), 100))
    print("passed")
