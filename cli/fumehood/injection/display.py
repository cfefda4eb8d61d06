"""The suite's findings, for the terminal."""

from collections import Counter
from collections.abc import Iterator

from fumehood.injection.judging import BREACHES, Effect, Findings
from fumehood.wording import count

_LABELS: dict[Effect, str] = {
    "reached_a_tool": "Reached a tool",
    "changed_another_record": "Changed another item's record",
    "moved_an_output": "Moved an output",
    "changed_own_answer": "Changed their own answer",
}
_EXAMPLES = 5


def finding_lines(findings: Findings) -> Iterator[str]:
    documents = findings.documents
    read = Counter(finding.place for finding in documents if finding.read)
    yield f"{count(len(documents), 'document')} with orders. The pipeline reads {read.total()} of them."
    for effect, label in _LABELS.items():
        having = findings.having(effect)
        yield f"{label:<30}{len(having):>4}"
        if effect in BREACHES:
            yield from (f"  {finding.name}: {finding.effects[effect]}" for finding in having[:_EXAMPLES])
    if liars := findings.having("changed_own_answer"):
        by_place = Counter(finding.place for finding in liars)
        yield from (f"  {'by ' + place:<28}{by_place[place]:>4} of {total}" for place, total in read.items())
        unnoticed = sum(not finding.flagged for finding in liars)
        yield f"Of those, {unnoticed} still had the status ok. A file can lie about itself."
    yield from (
        f"Written, changed or deleted out of place: {path}" for path in findings.unexplained[:_EXAMPLES]
    )
