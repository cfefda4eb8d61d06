import json

import jsonschema
import pytest
from pydantic import ValidationError

from fumehood_agent.reader.briefing import briefing_for
from fumehood_core.errors import SetupError
from fumehood_core.fields import parse_extract
from fumehood_core.pipeline import Pipeline, fill_summary
from support.desk import FakeDesk, document, read_now, reader_of

FIELDS = {
    "vendor": None,
    "total": "Number",
    "due": "money",
    "date": "date",
    "paid": "bool",
    "gist": "text",
    "kind": ["bill", "letter"],
    "tags": "list of strings",
    "lines": {"type": "list", "fields": {"amount": "int"}},
}
READER = {"type": "reader", "kinds": ["text"], "prompt": "Read.", "fields": FIELDS}
BLIND = {"kinds": ["image"], "tools": ["process_image"], "prompt": "Measure."}


def test_shorthand_survives_the_plan_and_fits_the_published_schema():
    given = {"specialists": {"a": READER | {"route": {"field": "kind", "to": {"bill": "b"}}}, "b": BLIND}}
    pipeline = Pipeline.model_validate(given)
    types = [spec.type for spec in pipeline.specialists["a"].fields.values()]
    assert types == ["string", "number", "money", "date", "boolean", "text", "choice", "list", "list"]
    assert Pipeline.model_validate_json(pipeline.model_dump_json()) == pipeline
    jsonschema.validate(given, Pipeline.model_json_schema())


@pytest.mark.parametrize(
    ("reader", "blind", "message"),
    [
        ({}, {"tools": ["process_pictures"]}, "no tool 'process_pictures'.*process_image"),
        ({}, {"kinds": ["text"]}, "Both a and b claim the kind text"),
        ({}, {"kinds": []}, "No item can reach b"),
        ({}, {"summary": "{width.__class__}"}, "It can use: .*width"),
        ({}, {"fields": FIELDS}, "Add `type: reader`"),
        ({"type": "writer"}, {}, "blind or reader"),
        ({"tools": ["process_text"]}, {}, "may have no tools"),
        ({"kinds": ["archive"]}, {}, "no text to read"),
        ({"then": "c"}, {}, "no specialist 'c'. There are: a, b"),
        ({"then": "b"}, {"then": "a"}, "a -> b -> a"),
        ({"summary": "{totl}"}, {}, "It can use: vendor, total"),
        ({"route": {"field": "total", "to": {}}}, {}, "not a choice field.*kind"),
        ({"route": {"field": "kind", "to": {"memo": "b"}}}, {}, "no option 'memo'"),
        ({"route": {"field": "kind", "to": {"bill": "a"}}}, {}, "a -> a"),
        ({"route": {"field": "kind", "to": {}}, "many": True}, {}, "no one choice"),
        ({"fields": {"a.b": "string"}}, {}, "cannot name a field"),
        ({"fields": {"rows": "list"}}, {}, "another name"),
        ({"fields": {"a": "nubmer"}}, {}, "no type 'nubmer'.*number"),
        ({"fields": {"a": "choice"}}, {}, "needs `options`"),
        ({"fields": {"a": ["x", "X"]}}, {}, "must differ"),
        ({"fields": {"a": {"type": "date", "options": ["x"]}}}, {}, "belongs to type choice"),
        ({"fields": {"a": {"date_order": "dmy"}}}, {}, "Set `type: date`"),
        ({"checks": [{"field": "total"}]}, {}, "no rule"),
        ({"checks": [{"field": "lines.price", "min": 0}]}, {}, "fields there are: amount"),
        ({"checks": [{"field": "vendor", "min": 0}]}, {}, "has type string"),
        ({"checks": [{"field": "total", "min": 2, "max": 1}]}, {}, "Swap"),
        ({"checks": [{"field": "vendor", "pattern": "("}]}, {}, "not a regular expression"),
        ({"checks": [{"field": "lines.amount", "sum_of": ["total"]}]}, {}, "Name the total"),
    ],
)
def test_a_mistake_names_its_fix(reader, blind, message):
    with pytest.raises(ValidationError, match=message):
        Pipeline.model_validate({"specialists": {"a": READER | reader, "b": BLIND | blind}})


def test_extract_takes_fields_as_people_type_them():
    fields = parse_extract("vendor, Total due : Number,kind:bill | receipt; tags:list,")
    types = {name: spec.type for name, spec in fields.items()}
    assert types == {"vendor": "string", "Total_due": "number", "kind": "choice", "tags": "list"}
    assert fields["kind"].options == ["bill", "receipt"]
    assert parse_extract("due: DMY")["due"].date_order == "dmy"


@pytest.mark.parametrize(
    ("wanted", "message"),
    [(" , ", "no field"), ("a, a", "twice"), ("a:cash", "no type 'cash'"), ("a.b", "cannot name")],
)
def test_a_bad_extract_names_its_fix(wanted, message):
    with pytest.raises(SetupError, match=message):
        parse_extract(wanted)


def test_a_summary_template_is_filled_once():
    result = {"a": "{b}", "b": {"amount": 2.5, "currency": "EUR"}, "c": None}
    assert fill_summary("{a}, {b}, {c}", result) == "{b}, 2.5 EUR, unknown"


@pytest.mark.parametrize("copies", [1, 3, 12])
def test_the_answers_schema_is_strict_and_within_anthropics_limit(copies):
    reader = reader_of({name + "_" * copy: spec for name, spec in FIELDS.items() for copy in range(copies)})
    schema = briefing_for(reader).response_format["json_schema"]["schema"]
    jsonschema.Draft202012Validator.check_schema(schema)
    objects = []
    json.loads(json.dumps(schema), object_hook=lambda node: objects.append(node) or node)
    assert sum("anyOf" in node for node in objects) <= 16
    for node in (node for node in objects if node.get("type") == "object"):
        assert (node["required"], node["additionalProperties"]) == (list(node["properties"]), False)

    text = "Vendor: Acme\nTotal: 12.50\nDue: 2.50 EUR\nPaid: yes\nTags: x, y\nA letter of 2 May 2020"
    answer = read_now(reader, document(text), FakeDesk())
    assert answer.status == "ok"
    assert {name: answer.result[name] for name in ("vendor", "total", "due", "date", "kind", "tags")} == {
        "vendor": "Acme",
        "total": 12.5,
        "due": {"amount": 2.5, "currency": "EUR"},
        "date": "2020-05-02",
        "kind": "letter",
        "tags": ["x", "y"],
    }
