"""A search or a question, as people first write one."""

import pytest
from pydantic import ValidationError

from fumehood_assistant.api.routes.files import Ask, Search


@pytest.mark.parametrize(("shape", "name"), [(Search, "query"), (Search, "q"), (Ask, "question")])
def test_a_body_may_be_written_as_on_the_command_line(shape, name):
    tests = [{"field": "total", "op": ">", "value": "100"}, {"field": "item.kind", "value": "pdf"}]
    typed = shape.model_validate({name: "fees", "where": ["total > 100"], "kind": "pdf"})
    assert typed == shape.model_validate({"text": "fees", "where": tests})


@pytest.mark.parametrize("more", [{"query": "quince"}, {"where": ["quince"]}, {"where": "quince"}])
def test_what_is_unclear_is_refused_and_not_quoted(more):
    with pytest.raises(ValidationError) as raised:
        Search.model_validate({"text": "fees", **more})
    assert "quince" not in "".join(problem["msg"] for problem in raised.value.errors())
