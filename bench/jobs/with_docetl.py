"""Invoices to three fields, through DocETL's Python API."""

import sys

import docetl

BEST_THREADS = 256

if __name__ == "__main__":
    docetl.default_model = "openai/gpt-4o-mini"
    docetl.read_dir(sys.argv[1]).map(
        prompt="Extract the details of this invoice.\n\n{{ input.text }}",
        output={"schema": {"vendor": "str", "total": "float", "date": "str"}},
    ).write_json("rows.json", max_threads=BEST_THREADS)
