"""`fumehood init`."""

from pathlib import Path

import click

IGNORED = ".env\n.fumehood/\n/output/\n/report/\n/tenants/\n/input/items/uploads/\n"


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Make a lab: configuration to edit, and samples to try. No file is overwritten."""
    import os

    from fumehood.lab import LAB_FILES, UPLOADS, templates

    contents = {Path(".gitignore"): IGNORED.encode()}
    for source in (templates() / name for name in LAB_FILES):
        for file in filter(Path.is_file, [source, *sorted(source.rglob("*"))]):
            if not file.is_relative_to(source / UPLOADS):  # a checkout may have served as a lab
                contents[file.relative_to(templates())] = file.read_bytes()
    for name, content in contents.items():
        if os.path.lexists(folder / name):
            click.echo(f"Kept {folder / name}", err=True)
        else:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    click.echo(f"The lab is in {folder}. Go there and try: fumehood run")
