"""How long indexing and searching take. The vectors are random, so the model's own time is left out."""

import time
from statistics import median, quantiles

import numpy as np

from bench.lab import Lab
from bench.meter import tree_seconds
from bench.search.embedder import random_vector
from bench.search.serving import Server, serving

PASSAGES_A_FILE, WORDS_A_PASSAGE, VOCABULARY = 10, 100, 50_000
SEARCHES = 100
SHARES = (0.5, 0.05, 0.03, 0.001)


def measure(lab: Lab, count: int) -> list[str]:
    chance, files = np.random.default_rng(0), count // PASSAGES_A_FILE
    passages = [f"# Part {number}\n{_prose(chance, WORDS_A_PASSAGE)}" for number in range(count)]
    queries = [_prose(chance, 6) for _ in range(SEARCHES)]
    (folder := lab.root / "documents").mkdir()
    for number in range(files):
        own = passages[number * PASSAGES_A_FILE : (number + 1) * PASSAGES_A_FILE]
        (folder / f"{number:07}.md").write_text("\n\n".join(own))
    lines = ["| Command | Seconds | CPU seconds | Peak MB of the assistant zone |", "|---|---|---|---|"]

    def time_command(label: str, *arguments: object) -> None:
        sample = lab.measure(files, *arguments)
        cpu, peak = sum(sample.cpu_seconds.values()), sample.peak_mb.get("assistant", "")
        lines.append(f"| {label} | {sample.seconds:.1f} | {cpu:.1f} | {peak} |")

    time_command(f"`index`, {files:,} new files", "index", folder)
    time_command("`index`, nothing changed", "index", folder)
    (folder / "new.md").write_text("One more file.")
    time_command("`index`, one file added", "index", folder)
    (folder / "new.md").unlink()
    time_command("`index`, one file deleted", "index", folder)
    time_command("`search`", "search", queries[0])
    lines += ["", "| `POST /search` | Median ms | 95th percentile | CPU ms |", "|---|---|---|---|"]
    with serving(lab) as server:
        lines.append(f"| No filter | {_time(lab, server, queries)} |")
        for share in SHARES:
            where = [{"field": "id", "op": "<", "value": f"{max(round(files * share), 1):07}"}]
            lines.append(f"| A filter that leaves {share:.1%} | {_time(lab, server, queries, where=where)} |")
        lines += [
            "",
            f"Of the ten nearest vectors, {_share_found(server, passages, queries):.1%} were found.",
        ]
    return lines


def _prose(chance: np.random.Generator, words: int) -> str:
    """As in a language, a few words are in almost every passage and most are rare."""
    ranks = (VOCABULARY ** chance.random(words)).astype(int)
    return " ".join(f"w{rank:x}" for rank in ranks.tolist())


def _time(lab: Lab, server: Server, queries: list[str], **options: object) -> str:
    server.search(text="warming up", **options)
    processes, times = [server.process, *lab.services()], []
    cpu = -sum(map(tree_seconds, processes))
    for query in queries:
        started = time.perf_counter()
        server.search(text=query, **options)
        times.append((time.perf_counter() - started) * 1000)
    cpu += sum(map(tree_seconds, processes))
    return f"{median(times):.0f} | {quantiles(times, n=20)[-1]:.0f} | {cpu * 1000 / len(queries):.0f}"


def _share_found(server: Server, passages: list[str], queries: list[str]) -> float:
    vectors = np.array([random_vector(passage) for passage in passages])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    found = 0
    for query in queries:
        nearest = {passages[number] for number in np.argsort(vectors @ random_vector(query))[-10:]}
        found += sum(hit["text"] in nearest for hit in server.search(text=query, by="meaning"))
    return found / (10 * len(queries))
