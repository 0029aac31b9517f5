"""The ways to time a row. Each runs one server for one round, and gives its figures by unit."""

import json
import re
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import replace

import calls
from building import HERE, OUT
from calls import Call, WrongAnswer
from payloads import encode
from running import Http, Launch, Load, Running, Stdio

Figures = dict[str, float]
RATE, GENERATOR_CPU = "calls/s", "generator"
OPEN_TASKS = 10_000


def rate(load: Load) -> Figures:
    return {RATE: load.calls / load.seconds, GENERATOR_CPU: load.generator_cpu_seconds / load.seconds}


def small(server: Running, call: Call) -> Figures:
    return rate(server.load(call, at_once=64))


def large(server: Running, call: Call) -> Figures:
    return rate(server.load(call, at_once=1))


def large_with_memory(server: Running, call: Call) -> Figures:
    figures = large(server, call)
    return figures if server.launch.is_wrapped else figures | {"peak MB": server.memory("VmHWM") / 2**20}


def second_round(server: Running) -> Figures:
    return small(server, calls.answer(server.ask(calls.question())))


def consenting(server: Running) -> Figures:
    return small(server, calls.consent(server.ask(calls.confirmation())))


def floor(launch: Launch, call: Call) -> Figures:
    """What the pipes allow: a server that only repeats our answer, which it has ready."""
    with Stdio(launch) as server:
        [answer] = server.exchange(call)
    saved = OUT / "floor-answer"
    saved.write_bytes(answer)
    with Stdio(replace(launch, command=[sys.executable, str(HERE / "floor.py"), str(saved)])) as server:
        return large(server, call)


def creating_tasks(server: Running) -> Figures:
    # The same number for all, since a store may slow down as it fills.
    return rate(server.load(calls.start_task(50), at_once=64, count=5_000))


def polling_a_finished_task(server: Running) -> Figures:
    task = server.ask(calls.start_task(1))
    while b'"working"' in server.exchange(calls.poll(task, is_done=True))[0]:
        time.sleep(0.002)
    return small(server, calls.poll(task, is_done=True))


def open_tasks(server: Running) -> Figures:
    start = calls.start_task(240_000)
    task = server.ask(start)
    # The buffers for 64 calls at once are no part of a task's cost.
    server.load(calls.add(), at_once=64, count=640)
    before = server.memory("VmRSS")
    opened = server.load(start, at_once=64, count=OPEN_TASKS).calls
    memory = {} if server.launch.is_wrapped else {"bytes each": (server.memory("VmRSS") - before) / opened}
    polls = small(server, calls.poll(task, is_done=False))[RATE]
    return memory | {"polls/s": polls, "adds/s": small(server, calls.add())[RATE]}


def with_token(launch: Launch) -> Figures:
    with Http(launch, needs_token=True) as server:
        figures = small(server, calls.add())
        server.token = server.token[:-8] + "A" * 8
        server.exchange(calls.add())
        if server.status != 401:
            raise WrongAnswer(f"a wrong signature got {server.status}")
        return figures


def wall_time(launch: Launch, once: Callable[[], float]) -> Figures:
    began, seconds = time.perf_counter(), [once()]
    while len(seconds) < 3 or time.perf_counter() - began < launch.seconds:
        seconds.append(once())
    return {"ms": statistics.median(seconds) * 1e3}


def start_up(launch: Launch, serve: Callable[[Launch], Running], call: Call) -> Figures:
    """From starting a server to the end of its first answer."""

    def once() -> float:
        with serve(launch) as server:
            lines = server.exchange(call)
            took = time.perf_counter() - server.began
        call.check(lines)
        return took

    return wall_time(launch, once)


def start_up_floor(launch: Launch) -> Figures:
    """What the program takes to start and make its 1,000 schemas, with no framework at work."""

    def once() -> float:
        began = time.perf_counter()
        with launch.start() as process:
            assert process.stdout is not None
            count = process.stdout.readline()
            took = time.perf_counter() - began
        if count != b"1000\n":
            raise WrongAnswer(repr(count))
        return took

    return wall_time(launch, once)


def output_of(launch: Launch, arguments: list[str], given: bytes = b"") -> bytes:
    process = launch.start(*arguments)
    output = process.communicate(given)[0]
    if process.returncode:
        raise WrongAnswer(f"the command ended with {process.returncode}")
    return output


def in_process(launch: Launch, call: Call) -> Figures:
    flags = ["--in-process", call.params["name"], "--seconds", str(launch.seconds)]
    timed = json.loads(output_of(launch, flags, encode(call.params["arguments"])))
    call.check([encode({"id": calls.ID, "result": timed["result"]})])
    return {RATE: timed["rate"]}


def command_line(launch: Launch, call: Call) -> Figures:
    """Our command for `call`, to its exit. A peer has none, and is started to answer on stdio."""
    if launch.server != "ours":
        return start_up(launch, Stdio, call)
    sent = call.params.get("arguments", {})
    commands: dict[str, tuple[list[str], Callable[[str], bool]]] = {
        "add": (["call", "add", "a=35", "b=7"], lambda output: output == "42\n"),
        "search": (["call", "search", "--json", encode(sent).decode()], lambda output: json.loads(output) == sent),
        "list": (["list"], lambda output: set(re.findall(r"\btool\d+", output)) == calls.tool_names()),
    }
    arguments, is_right = commands[call.params.get("name", "list")]

    def once() -> float:
        began = time.perf_counter()
        output = output_of(launch, arguments)
        took = time.perf_counter() - began
        if not is_right(output.decode()):
            raise WrongAnswer(repr(output[:400]))
        return took

    return wall_time(launch, once)
