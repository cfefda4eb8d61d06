"""The work that is measured. Tools take turns within a round, so a slow minute hits them all."""

import json
import sys
from dataclasses import replace

from bench import files, large_files
from bench.meter import Failed
from bench.peers import REQUIREMENTS
from bench.rig import Rig

LIBRARIES = "import asyncio, click, dotenv, psycopg, ruamel.yaml, uvloop; from pydantic import BaseModel"
OWN_MODULES = "import fumehood.main, fumehood.running.agent, fumehood.running.plan, fumehood_agent.main"


def invoices(rig: Rig) -> None:
    count = rig.sized(1000)
    folder = rig.folder("invoices", count, files.invoice)
    for cold in rig.rounds():
        for case, run in (("invoices", rig.first_run), ("invoices again", rig.repeat_run)):
            run(case + cold, folder, "--extract", files.EXTRACT)
            files.require_invoice_facts("fumehood", rig.lab.results(), count)
        if rig.peers and not cold:
            rig.peers.forget()
            for peer in REQUIREMENTS:
                for case in ("invoices", "invoices again"):
                    rig.note(f"{case}, {peer}", rig.peers.run(peer, folder, count))


def mixed(rig: Rig) -> None:
    folder = rig.folder("mixed", rig.sized(2000), *files.MIXED)
    for cold in rig.rounds(long=True):
        rig.first_run("mixed" + cold, folder)


def templates(rig: Rig) -> None:
    texts = rig.folder("texts", rig.sized(2000), files.text)
    for cold in rig.rounds():
        rig.first_run("texts with templates" + cold, texts, *rig.with_templates())
        if not cold:
            rig.first_run("texts", texts)
    rig.lab.set_up(True)
    for case, count in (("few mixed with templates", 200), ("mixed with templates", 2000)):  # for their calls
        rig.first_run(case, rig.folder("mixed", rig.sized(count), *files.MIXED), *rig.with_templates())


def scale(rig: Rig) -> None:
    flags, count = rig.with_templates(), rig.sized(100_000)
    for cold in rig.rounds(long=True):
        rig.first_run("tenth" + cold, rig.folder("invoices", count // 10, files.invoice), *flags)
    folder = rig.folder("invoices", count, files.invoice)
    rig.lab.set_up(True)
    rig.first_run("large", folder, *flags)  # once, because it takes minutes
    rig.repeat_run("large, second run", folder, *flags)  # every record's `source` becomes `memory`
    records = rig.lab.output / "items"
    written = records.stat().st_mtime_ns
    for cold in rig.rounds(long=True):
        rig.repeat_run("large again" + cold, folder, *flags)
        if not cold:
            rig.time("sha256sum", count, "find", folder, "-type", "f", "-exec", "sha256sum", "{}", "+")
    if records.stat().st_mtime_ns != written:
        raise Failed("A repeat run rewrote a record.")
    rig.lab.set_up(True)
    suite = rig.scratch / "expectations.json"
    suite.write_text(json.dumps({name: {"result": result} for name, result in rig.lab.results().items()}))
    rig.time_command("large, eval", count, "eval", "--expectations", suite)
    rig.time_command("large, report", count, "report")
    rig.time_command("large, export", count, "export")
    call = f"import fumehood; fumehood.run({str(folder)!r}, pipeline={str(flags[1])!r})"
    from_python = replace(rig.lab.command(), argv=[sys.executable, "-c", call])
    rig.note("large again, from Python", rig.meter.measure(from_python, count))


def shapes(rig: Rig) -> None:
    pdf, sheet, photos = folders = [rig.scratch / name for name in ("pdf", "sheet", "photos")]
    for folder in folders:
        folder.mkdir()
    rig.lab.set_up(True)
    large_files.write_pdf(pdf / "long.pdf", rig.sized(1000))
    rig.first_run("long PDF", pdf)
    rig.first_run("long PDF to three fields", pdf, "--extract", files.EXTRACT)
    large_files.write_sheet(sheet / "large.xlsx", rig.sized(100_000_000))
    rig.first_run("large sheet", sheet)
    large_files.write_photos(photos, rig.sized(10_000))
    rig.first_run("photos", photos)
    rig.repeat_run("photos again", photos)


def start(rig: Rig) -> None:
    folder = rig.folder("texts", 5, files.text)
    rig.lab.set_up(True)
    rig.lab.forget()
    rig.lab.run(folder)
    for cold in rig.rounds():
        rig.repeat_run("five again" + cold, folder)
        if not cold:
            rig.time("help", 0, *rig.lab.command("--help").argv)
            rig.time("import libraries", 0, sys.executable, "-c", LIBRARIES)
            rig.time("import all", 0, sys.executable, "-c", OWN_MODULES)


ROWS = {row.__name__: row for row in (invoices, start, mixed, templates, scale, shapes)}
