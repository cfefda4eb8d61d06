"""Turns the figures into Markdown: each target with its verdict, then every case."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from bench.figures import Figures, Sample
from bench.rig import COLD
from bench.stand_in import DELAY_MS

SERIAL_ITEMS_PER_SECOND = 1000 / (2 * DELAY_MS)

Cases = Callable[[str], Sample]
Formula = Callable[[Sample, Cases], float]


class Target(NamedTuple):
    case: str
    wording: str
    formula: Formula
    unit: str
    least: float = 0
    most: float = float("inf")


def _faster_than(other: str) -> Formula:
    return lambda ours, cases: cases(other).seconds / ours.seconds


def _time_against(other: str) -> Formula:
    return lambda ours, cases: ours.seconds / cases(other).seconds


def _against_serial(ours: Sample, _: Cases) -> float:
    return ours.items / ours.seconds / SERIAL_ITEMS_PER_SECOND


def _more_calls(ours: Sample, cases: Cases) -> float:
    return ours.model_calls - cases("few mixed with templates").model_calls


def _more_memory(ours: Sample, cases: Cases) -> float:
    return ours.peak_mb["agent"] / cases("tenth").peak_mb["agent"]


TARGETS = [
    Target("invoices", "speed against DocETL", _faster_than("invoices, DocETL"), "×", least=2),
    Target("invoices", "speed against CocoIndex", _faster_than("invoices, CocoIndex"), "×"),
    Target("invoices again", "speed against CocoIndex", _faster_than("invoices again, CocoIndex"), "×", 2),
    Target("invoices again", "speed against DocETL", _faster_than("invoices again, DocETL"), "×", least=10),
    Target("large again", "time against `sha256sum`", _time_against("sha256sum"), "×", most=10),
    Target("mixed", "speed against a serial agent", _against_serial, "×", least=25),
    Target("mixed with templates", "more model calls than for a tenth of the files", _more_calls, "", most=0),
    Target("texts with templates", "speed against no templates", _faster_than("texts"), "×", least=4),
    Target("large", "time against a tenth of the files", _time_against("tenth"), "×", most=11),
    Target("large", "the agent's peak memory", lambda ours, _: ours.peak_mb["agent"], " MB", most=400),
    Target("large", "that memory against a tenth of the files", _more_memory, "×", most=1.25),
    Target("help", "time", lambda ours, _: ours.seconds, " s", most=0.3),
    Target("five again", "time against importing its modules", _time_against("import all"), "×", most=1.5),
    Target("five again", "time against its libraries alone", _time_against("import libraries"), "×"),
]


def markdown(figures: Figures) -> str:
    machine = f"{figures.cores} cores, Python {figures.python}, load {figures.load_before:.1f} at the start."
    return "\n".join([machine, "", *_table(_targets(figures)), "", *_table(_cases(figures))])


def _targets(figures: Figures) -> Iterator[list[str]]:
    yield ["Case", "Figure", "Lab up", "Cold", "Target", "Met"]
    for target in TARGETS:
        up, cold = (_value(figures, target, target.case + ending) for ending in ("", COLD))
        if up is None:
            continue
        bound = f"≥ {target.least:g}" if target.least else f"≤ {target.most:g}"
        met = "yes" if target.least <= up <= target.most else "**no**"
        verdict = [bound + target.unit, met] if "inf" not in bound else ["", ""]
        shown = ["" if value is None else f"{value:.3g}{target.unit}" for value in (up, cold)]
        yield [target.case, target.wording, *shown, *verdict]


def _value(figures: Figures, target: Target, case: str) -> float | None:
    with suppress(KeyError):  # a case that was left out
        return target.formula(figures.median(case), figures.median)
    return None


def _cases(figures: Figures) -> Iterator[list[str]]:
    yield ["Case", "Files", "Runs", "Seconds (range)", "Model calls", "CPU seconds", "Peak MB"]
    for case in sorted(figures.cases):
        median, times = figures.median(case), [sample.seconds for sample in figures.cases[case]]
        spread = f" ({min(times):.3g}–{max(times):.3g})" if len(times) > 1 else ""
        yield [
            case,
            f"{median.items:,}",
            str(len(times)),
            f"{median.seconds:.3g}{spread}",
            f"{median.model_calls:,}",
            ", ".join(f"{name} {spent:.1f}" for name, spent in median.cpu_seconds.items() if spent >= 0.05),
            ", ".join(f"{name} {peak:.0f}" for name, peak in median.peak_mb.items() if peak >= 40),
        ]


def _table(rows: Iterator[list[str]]) -> list[str]:
    header, *body = rows
    return [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body)]
