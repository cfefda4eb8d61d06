"""`fumehood tour`."""

import click


@click.command()
@click.option("--auto", is_flag=True, help="Do not pause between steps.")
@click.option(
    "--from", "first", type=int, default=1, metavar="STEP", help="Start at this step.  [default: 1]"
)
def command(auto: bool, first: int) -> None:
    """Take a ten-minute lesson, in a scratch lab, on the mock."""
    from fumehood.settings import load_settings
    from fumehood.tour.classroom import classroom
    from fumehood.tour.lessons import LESSONS
    from fumehood_core.errors import SetupError

    steps = list(enumerate(LESSONS.items(), 1))
    if not 1 <= first <= len(steps):
        listed = "".join(f"\n  {number}. {title}" for number, (title, _) in steps)
        raise SetupError(f"There is no step {first}. The steps are:{listed}")
    click.echo("Setting up a scratch lab. It costs nothing, and is deleted afterwards.")
    with classroom(load_settings(), pausing=not auto) as room:
        for number, (title, lesson) in steps[first - 1 :]:
            if number > first:
                room.pause()
            click.secho(f"\nStep {number} of {len(steps)}: {title}", bold=True, underline=True)
            lesson(room)
        room.say("That is the tour. Next: `fumehood connect` for a real model, then `fumehood run FOLDER`.")
