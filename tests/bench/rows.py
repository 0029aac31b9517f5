"""What is timed: one row for each feature, size and way in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import calls
import measures
from measures import Figures, large, large_with_memory, small
from running import Http, Launch, Running, Stdio

PEERS = ("rmcp", "tower-mcp")


@dataclass
class Row:
    way: str
    name: str
    measure: Callable[[Launch], Figures]
    # What the server adds to its catalogue; see features/content.rs.
    extras: str = ""
    stored_orders: int = 0
    peers: tuple[str, ...] = PEERS


def own_features(count: int) -> Iterator[tuple[str, calls.Call]]:
    """The calls that no peer can take."""
    yield f"repair {count:,}", calls.total_orders(count, needs_repair=True)
    yield f"iterator {count:,}", calls.collect_orders("iterate_orders", count)
    yield f"stream {count:,}", calls.collect_orders("stream_orders", count)
    yield f"parse {count:,}", calls.count_private(count)


def served(way: str, serve: Callable[[Launch], Running]) -> Iterator[Row]:
    def row(
        name: str,
        measure: Callable[[Running], Figures],
        extras: str = "",
        stored_orders: int = 0,
        peers: tuple[str, ...] = PEERS,
    ) -> Row:
        def run(launch: Launch) -> Figures:
            with serve(launch) as server:
                return measure(server)

        return Row(way, name, run, extras, stored_orders, peers)

    yield row("add", lambda it: small(it, calls.add()))
    yield row("search 5 tags", lambda it: small(it, calls.search(5)))
    yield row("search 1,000 tags", lambda it: small(it, calls.search(1_000)))
    yield row("search 50,000 tags", lambda it: large_with_memory(it, calls.search(50_000)))
    yield row("search 500,000 tags", lambda it: large_with_memory(it, calls.search(500_000)))
    yield row("orders argument 10", lambda it: small(it, calls.total_orders(10)))
    yield row("orders argument 10,000", lambda it: large_with_memory(it, calls.total_orders(10_000)))
    yield row("orders result 10", lambda it: small(it, calls.list_orders(10)), stored_orders=10)
    yield row("orders result 10,000", lambda it: large(it, calls.list_orders(10_000)), stored_orders=10_000)
    yield row("image 10 kB", lambda it: small(it, calls.image(10_000)))
    yield row("image 5 MB", lambda it: large(it, calls.image(5_000_000)))
    yield row("refusal 5 tags", lambda it: small(it, calls.refused_search(5)))
    yield row("refusal 50,000 tags", lambda it: large(it, calls.refused_search(50_000)))
    yield row("refusal beside 50,000 tags", lambda it: large(it, calls.refused_limit(50_000)))
    yield row("host add", lambda it: small(it, calls.from_known_host(calls.add())))
    yield row("host argument 10,000", lambda it: large(it, calls.from_known_host(calls.total_orders(10_000))))
    for count, measure in [(10, small), (10_000, large)]:
        listed = calls.from_known_host(calls.list_orders_as_text(count))
        yield row(f"host result {count:,}", partial(measure, call=listed), stored_orders=count)
        for name, call in own_features(count):
            yield row(name, partial(measure, call=call), stored_orders=count, peers=())
    yield row("confirm first round", lambda it: small(it, calls.confirmation()), peers=())
    yield row("confirm second round", measures.consenting, peers=())
    yield row("resource fixed", lambda it: small(it, calls.read("bench://motto", "Measure twice.")))
    last = calls.read("bench://table999/first", "999 first")
    yield row("resource 1,000 templates", lambda it: small(it, last), "templates", peers=("tower-mcp",))
    yield row("prompt", lambda it: small(it, calls.prompt()))
    yield row("progress 10", lambda it: small(it, calls.progress(10)), "progress")
    yield row("progress 1,000", lambda it: large(it, calls.progress(1_000)), "progress")
    yield row("question first round", lambda it: small(it, calls.question()))
    yield row("question second round", measures.second_round)
    yield row("async yield", lambda it: small(it, calls.add("add_later")))
    yield row("list 1,000 tools", lambda it: large(it, calls.list_tools()), "tools")
    yield row("list 1,000 tools filtered", lambda it: large(it, calls.list_tools(step=2)), "tools,filter")
    yield row("task create", measures.creating_tasks)
    yield row("task poll", measures.polling_a_finished_task)
    yield row("task 10,000 open", measures.open_tasks)
    yield Row(way, "start 1,000 tools", lambda it: measures.start_up(it, serve, calls.list_tools()), "tools")


def all_rows() -> Iterator[Row]:
    yield from served("stdio", Stdio)
    yield Row("stdio", "floor image 5 MB", partial(measures.floor, call=calls.image(5_000_000)), peers=())
    yield Row("stdio", "floor start 1,000 tools", measures.start_up_floor, "tools,floor", peers=())
    yield from served("http", Http)
    yield Row("http", "add jwt", measures.with_token, peers=("tower-mcp",))
    yield Row("in-process", "add", partial(measures.in_process, call=calls.add()))
    for tags in [5, 50_000]:
        yield Row("in-process", f"search {tags:,} tags", partial(measures.in_process, call=calls.search(tags)))
    for count in [10, 10_000]:
        for name, call in own_features(count):
            yield Row("in-process", name, partial(measures.in_process, call=call), stored_orders=count, peers=())
    yield Row("cli", "add", partial(measures.command_line, call=calls.add()))
    # Linux takes no argument over 128 KiB.
    for tags in [5, 10_000]:
        yield Row("cli", f"search {tags:,} tags", partial(measures.command_line, call=calls.search(tags)))
    yield Row("cli", "list 1,000 tools", partial(measures.command_line, call=calls.list_tools()), "tools")
