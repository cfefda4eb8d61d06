"""`fumehood users`."""

import json

import click

from fumehood.confirming import confirm_deletion, yes_option

name_argument = click.argument("name")
tenant_option = click.option("--tenant", metavar="NAME", help="The user's tenant.  [default: default]")


@click.group()
def command() -> None:
    """Manage who may call `fumehood serve`. A change holds at once."""


@command.command()
@name_argument
@tenant_option
@click.option("--role", metavar="NAME", help="admin, or a role of assistant/policies.yaml.  [default: user]")
@click.option("--restore", is_flag=True, help="Bring back a removed user, with their threads and memories.")
def add(name: str, tenant: str | None, role: str | None, restore: bool) -> None:
    """Add a user, and print their key. It is shown only this once."""
    from fumehood.assisting.accounts import open_accounts

    with open_accounts(tenant) as accounts:
        caller, key = accounts.add(name, role, restore=restore)
    click.echo(key)
    click.echo(f"Added {caller.name} to the tenant {caller.tenant}, with the role {caller.role}.", err=True)


@command.command("list")
@click.option("--tenant", metavar="NAME", help="Only this tenant's.")
@click.option("--json", "as_json", is_flag=True, help="Print them as JSON.")
def list_users(tenant: str | None, as_json: bool) -> None:
    """List the users."""
    from fumehood.assisting.accounts import open_accounts
    from fumehood.wording import aligned

    with open_accounts(tenant) as accounts:
        rows = [
            user.caller.model_dump() | {"added": f"{user.added:%Y-%m-%d}", "state": user.state}
            for user in accounts.users
            if tenant is None or user.caller.tenant == accounts.tenant
        ]
    lines = aligned(("Name", "Tenant", "Role", "Added", "State"), [list(row.values()) for row in rows])
    click.echo(json.dumps(rows, indent=2) if as_json else "\n".join(lines))


@command.command()
@name_argument
@tenant_option
def rotate(name: str, tenant: str | None) -> None:
    """Print a new key for a user. The old one stops working."""
    from fumehood.assisting.accounts import open_accounts

    with open_accounts(tenant) as accounts:
        key = accounts.rotate(name)
    click.echo(key)


@command.command()
@name_argument
@tenant_option
@click.option("--erase", is_flag=True, help="Also delete their threads and memories, and free the name.")
@yes_option
def remove(name: str, tenant: str | None, erase: bool, yes: bool) -> None:
    """Revoke a user's key. Their threads and memories are kept."""
    from fumehood.assisting.accounts import open_accounts

    with open_accounts(tenant) as accounts:
        caller = accounts.find(name).caller
        if erase:
            click.echo(
                f"This deletes the threads and memories of {caller.name} in {caller.tenant}.", err=True
            )
            confirm_deletion(yes)
        accounts.remove(caller, erase=erase)
    rest = "Uploads and the audit stay." if erase else "Threads and memories stay; --erase deletes them."
    click.echo(f"Removed {caller.name}. {rest}", err=True)
