"""The built-in tools as the host runs them, in their real boxes. They need no service."""

import json

from fumehood.assisting.workbench.handlers import use_tool
from fumehood_core.assistant.workbench import UseTool
from fumehood_core.errors import SetupError
from support.lab import write_files


class Tools:
    def __init__(self, host):
        self.host, self.lab = host, host.settings.lab

    def add(self, files, tenant="default"):
        write_files(self.host.settings.for_tenant(tenant).lab.input, files)

    async def use(self, tool, tenant="default", **arguments):
        request = UseTool(tenant=tenant, tool=tool, arguments=json.dumps(arguments), permitted=None)
        return await use_tool(self.host, request)

    async def refusal(self, tool, **arguments):
        try:
            result = await self.use(tool, **arguments)
        except SetupError as error:
            return str(error)
        raise AssertionError(f"it got through: {result}")

    def saved(self, name):
        return (self.lab.output / "files" / name).read_bytes()

    def leftovers(self):
        return list((self.lab.state / "workbench").iterdir())
