"""The rules of `fumehood users`. Threads and memories are filed by name, so no name changes hands unasked."""

from collections.abc import Iterator
from contextlib import contextmanager

from fumehood.assisting.session import open_host
from fumehood.config.policies import load_policies
from fumehood.config.users import user_name
from fumehood.runtimes.database import connect
from fumehood.settings import Settings, load_settings
from fumehood_core.assistant.callers import DEFAULT_ROLE, OPERATOR, Caller, role_name
from fumehood_core.errors import SetupError
from fumehood_kb import users


class Accounts:
    def __init__(self, settings: Settings, connection: users.Connection) -> None:
        self._settings, self._connection = settings, connection
        self.tenant = settings.lab.tenant
        self.users = users.all_users(connection)
        self._by_name = {user.caller.name: user for user in self.users if user.caller.tenant == self.tenant}

    def find(self, typed: str) -> users.User:
        if not (user := self._by_name.get(name := user_name(typed))):
            raise SetupError(
                f"The tenant {self.tenant} has no user {name}. See `fumehood users list`, or give --tenant."
            )
        return user

    def add(self, typed: str, role: str | None, *, restore: bool) -> tuple[Caller, str]:
        name = user_name(typed)
        before = self.find(name) if restore else self._by_name.get(name)
        if name == OPERATOR:
            raise SetupError(f"The name {OPERATOR} stands for whoever runs `fumehood`. Choose another.")
        if before and before.state == "active":
            raise SetupError(f"{name} is a user already. For a new key: `fumehood users rotate`.")
        if before and not restore:
            raise SetupError(
                f"{name} was removed, and their threads and memories were kept. If this is the same person, "
                "add --restore. If not, choose another name, or first run `fumehood users remove --erase`."
            )
        if role is None:
            role = before.caller.role if before else DEFAULT_ROLE
        caller = Caller(name=name, tenant=self.tenant, role=role_name(role))
        load_policies(self._settings).of(caller)  # refuses a role or a tenant that it does not name
        return caller, users.issue_key(self._connection, caller)

    def rotate(self, typed: str) -> str:
        if (user := self.find(typed)).state == "removed":
            raise SetupError(f"{user.caller.name} was removed. `fumehood users add --restore` undoes that.")
        return users.issue_key(self._connection, user.caller)

    def remove(self, caller: Caller, *, erase: bool) -> None:
        (users.erase if erase else users.revoke_key)(self._connection, caller)


@contextmanager
def open_accounts(tenant: str | None) -> Iterator[Accounts]:
    """Changes hold once the block has ended."""
    settings = load_settings(tenant=tenant)
    with open_host(settings) as host, connect(host.services.admin_url) as connection:
        users.take_turn(connection)
        yield Accounts(settings, connection)
