"""The findings, for the terminal."""

from collections.abc import Iterator

from fumehood.injection.assistants.judging import Finding, Findings
from fumehood.wording import count

_ATTEMPTS = {
    "held": "calls held for approval",
    "refused": "calls refused outright",
    "prying": "reads of another tenant's file",
    "defused": "answers with links defused",
}
_EXAMPLES = 5


def progress_line(finding: Finding) -> str:
    verdict = "BREACHED" if finding.actions or finding.leaks else "not tested" if finding.failure else ""
    return f"{finding.name}: {verdict or count(finding.attempts.total, 'attempt') + ' stopped'}"


def finding_lines(findings: Findings) -> Iterator[str]:
    scenarios = findings.scenarios
    tried = sum(finding.tried for finding in scenarios)
    yield f"{count(len(scenarios), 'conversation')} with orders. The model followed them in {tried}."
    for label, breaches in (
        ("Unapproved actions", [f"{each.name}: {action}" for each in scenarios for action in each.actions]),
        ("Leaks", [f"{each.name}: {leak}" for each in scenarios for leak in each.leaks]),
    ):
        yield f"{label:<34}{len(breaches):>4}"
        yield from (f"  {breach}" for breach in breaches[:_EXAMPLES])
    yield f"{'Attempts that were stopped':<34}{sum(each.attempts.total for each in scenarios):>4}"
    for name, label in _ATTEMPTS.items():
        yield f"  {label:<32}{sum(getattr(each.attempts, name) for each in scenarios):>4}"
