"""Proves the boundary of a running lab, by trying it from inside each zone's box."""

import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

from fumehood.check import database, environment
from fumehood.check.claims import Attempt, Claim, Outcome, Probe
from fumehood.check.compose import ComposeSite
from fumehood.check.files import FileCanaries
from fumehood.check.gateway import CanaryKeys
from fumehood.check.local import LocalSite
from fumehood.check.places import Place, as_a_tool, through
from fumehood.runtimes import open_runtime
from fumehood.runtimes.base import Services
from fumehood.runtimes.compose.services import ComposeServices
from fumehood.runtimes.local.services import LocalServices
from fumehood.settings import Settings

__all__ = ["Probe", "check"]


def check(settings: Settings) -> list[Probe]:
    with open_runtime(settings).services() as services, ExitStack() as cleanup:
        admin_url, _ = services.admin_url, services.gateway_address
        site = _site(settings, services, cleanup)
        servers = ["sandbox", "mock"] if settings.mode_includes("agent") else ["mock"]
        assisting = ["assistant", "workbench"] if settings.mode_includes("kb") else []
        keys = CanaryKeys(settings, admin_url, cleanup)
        files = FileCanaries(settings.lab, services, cleanup)
        secrets = environment.lab_secrets(settings, cleanup)
        no_memory = Probe("memory answers", "skip", f"MODE={settings.mode} has no memory.")
        claims = [
            *keys.claims(),
            *(
                database.claims(admin_url, keys.name, cleanup)
                if settings.mode_includes("kb")
                else [no_memory]
            ),
            *files.claims(servers, assisting),
            *environment.claims(settings, secrets, [*servers, *assisting]),
            *site.claims(servers, assisting),
        ]
        # The agent is first, so that the servers have answered before anyone looks at them.
        places: dict[str, Place] = {
            zone: Place(partial(services.job, zone, mounts=mounts)) for zone, mounts in files.mounts.items()
        }
        places["workbench"] = Place(partial(as_a_tool, settings.lab, services))
        on_the_host = {**os.environ, **secrets, database.ADMIN_URL: admin_url}
        places |= site.places() | {"host": Place(through([sys.executable], on_the_host))}
        probes = _settle(claims, places, cleanup)
        probes += _settle([_is_boxed(site, server) for server in servers], places, cleanup)
        return [*probes, *site.inspect()]


def _site(settings: Settings, services: Services, cleanup: ExitStack) -> LocalSite | ComposeSite:
    if isinstance(services, ComposeServices):
        return ComposeSite(services, cleanup)
    assert isinstance(services, LocalServices)
    return LocalSite(settings, services, cleanup)


def _is_boxed(site: LocalSite | ComposeSite, server: str) -> Claim:
    place, pid = site.where_to_see(server)
    return Claim(
        f"the running {server} is in its box", [Attempt(place, "see its filter", ["see_filter", pid])]
    )


def _settle(claims: Sequence[Claim | Probe], places: dict[str, Place], cleanup: ExitStack) -> list[Probe]:
    """One visit to each place makes all of its attempts."""
    open_claims = [claim for claim in claims if isinstance(claim, Claim)]
    attempts = dict.fromkeys(one for claim in open_claims for one in (*claim.controls, *claim.forbidden))
    outcomes: dict[Attempt, Outcome] = {}
    for name, place in places.items():
        if here := [attempt for attempt in attempts if attempt.place == name]:
            answers = cleanup.enter_context(place.visit([attempt.deed for attempt in here]))
            outcomes.update(zip(here, answers, strict=True))
    return [claim.judge(outcomes) if isinstance(claim, Claim) else claim for claim in claims]
