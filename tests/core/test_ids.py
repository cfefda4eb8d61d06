import hashlib

from hypothesis import given, settings
from hypothesis import strategies as st

from fumehood_core.ids import id_of, path_of, record_path

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)

pieces = st.sampled_from(
    [b"a", b".json", b"\\", b"x", b"5c", b"ff", b"\xff", "é".encode(), b"\n", b"~", b"b" * 120]
)
names = st.lists(pieces, min_size=1, max_size=5).map(b"".join).filter(lambda name: len(name) <= 255)
paths = st.lists(names, min_size=1, max_size=3).map(b"/".join)


@seeded
@given(paths)
def test_an_id_leads_back_to_its_path(path):
    assert path_of(id_of(path)).encode("utf-8", "surrogateescape") == path


@seeded
@given(st.sets(paths, min_size=2, max_size=12))
def test_records_never_stand_in_each_others_way(some):
    records = {record_path(id_of(path)) for path in some}
    assert len(records) == len(some)
    assert not any(other.startswith(record + "/") for record in records for other in records)


@seeded
@given(st.text(st.sampled_from("a./\0é"), max_size=300))
def test_no_id_leaves_the_folder(item_id):
    top, *parts = record_path(item_id).split("/")
    assert top == "items"
    assert all(
        part not in ("", ".", "..") and "\0" not in part and len(part.encode()) <= 255 for part in parts
    )


def test_an_ordinary_name_is_kept():
    assert record_path(id_of("2024/März bill.pdf".encode())) == "items/2024/März bill.pdf.json"


def test_a_file_cannot_take_the_record_of_a_long_name():
    long = "n" * 255
    mimic = f"{'n' * 200}~{hashlib.sha256(long.encode()).hexdigest()[:32]}"
    assert record_path(long) == f"items/{mimic}.json" != record_path(mimic)
