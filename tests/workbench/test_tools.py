"""Each tool does its job, on files as people save them and as attackers make them."""

import io
import subprocess
import tarfile
import zipfile

import pytest
from PIL import Image

from support.made_files import saved, zipped

MENU = "Café Müller\r\nCrème brûlée, 6 €\r\nSmørrebrød, 9 €\r\n"


async def test_ordinary_shell_work(tools):
    tools.add({"data/a.csv": "b,2\na,1\nb,3\n", "other.txt": "not lent"})
    command = """set -e
        sort data/a.csv | awk -F, '{sum[$1] += $2} END {print sum["b"]}' | grep 5
        cp -p data/a.csv copy; touch empty; tar czf all.tgz copy empty; rm copy; tar xzf all.tgz
        sed -i s/a/z/ copy; mv copy data/; diff <(ls data) <(printf 'a.csv\\ncopy\\n'); grep z data/copy
        timeout 0.05 sleep 9 || echo timed out
        rm data/a.csv; ls; exit 7"""
    result = await tools.use("shell", command=command, items=["data"])
    assert result.splitlines() == ["5", "z,1", "timed out", "all.tgz", "data", "empty", "[Exit code 7.]"]
    assert (tools.lab.input / "data/a.csv").read_text() == "b,2\na,1\nb,3\n"
    assert tools.leftovers() == []


async def test_python_reads_items_and_imports_none_of_them(tools):
    tools.add({"a.csv": "n\n1\n2\n", "csv.py": "print('taken over')"})
    code = "import csv, json; print(json.dumps([r['n'] for r in csv.DictReader(open('a.csv'))]), '\\x1b[2J')"
    assert await tools.use("python", code=code, items=["."]) == '["1", "2"] \\x1b[2J'


async def test_search_reads_every_encoding_and_says_what_it_passed_over(tools):
    encodings = ("cp1252", "utf-16", "utf-16-le", "utf-8-sig")
    tools.add({name: MENU.encode(name) for name in encodings} | {"a.pdf": "%PDF-1.4 brûlée"})
    *found, last = (await tools.use("search_files", pattern="BRÛLÉE")).splitlines()
    assert found == [f"{name}:2: Crème brûlée, 6 €" for name in encodings]
    assert "not plain text: 1" in last


async def test_read_file_pages_through_text_and_points_elsewhere_for_a_document(tools):
    tools.add({"menu.txt": MENU.encode("utf-16"), "a.docx": zipped({"word/document.xml": "x"})})
    page = await tools.use("read_file", item="./menu.txt", first_line=2, lines=1)
    assert page == "Crème brûlée, 6 €\n[There is more. Go on with first_line=3.]"
    assert "read_item" in await tools.refusal("read_file", item="a.docx")


async def test_an_edit_keeps_the_encoding_and_line_ends(tools):
    tools.add({"menu.txt": MENU.encode("utf-16")})
    edit = {"item": "menu.txt", "old": "6 €\nSmør", "new": "7 €\nSmør"}
    assert "-Crème brûlée, 6 €\n+Crème brûlée, 7 €\n" in await tools.use("edit_file", **edit)
    await tools.use("save_file", name="menu.txt", edit_file=edit)
    assert tools.saved("menu.txt") == MENU.replace("6", "7").encode("utf-16")
    assert (tools.lab.input / "menu.txt").read_bytes() == MENU.encode("utf-16")
    assert "2 times" in await tools.refusal("save_file", name="b", edit_file=edit | {"old": "€"})


async def test_diff(tools):
    tools.add({"a": "one\ntwo\n", "b": "one\r\n2\r\n"})
    assert (await tools.use("diff_files", item="a", other="b")).endswith(" one\n-two\n+2")


async def test_a_members_name_is_never_a_path(tools, tmp_path):
    tools.add({"a.zip": zipped({"../../../out": "climbed", f"{tmp_path}/out": "rooted"})})
    assert "../../../out\t7 bytes" in await tools.use("archive", action="list", items=["a.zip"])
    recipe = {"action": "extract", "items": ["a.zip"], "member": "../../../out"}
    await tools.use("save_file", name="member", archive=recipe)
    assert tools.saved("member") == b"climbed"
    assert list(tmp_path.rglob("out")) == []


async def test_a_bomb_is_refused(tools, limit):
    limit(file_mib=1)
    tools.add({"a.zip": zipped({"bomb": bytes(3 << 20)})})
    assert "limit of 1 MiB" in await tools.refusal(
        "archive", action="extract", items=["a.zip"], member="bomb"
    )


async def test_a_zip_is_made_and_kept(tools):
    tools.add({"d/é.txt": "one", "b.txt": "two", "c.txt": "left out"})
    await tools.use("save_file", name="a.zip", archive={"action": "create", "items": ["d", "b.txt"]})
    made = zipfile.ZipFile(io.BytesIO(tools.saved("a.zip")))
    assert {name: made.read(name) for name in made.namelist()} == {"d/é.txt": b"one", "b.txt": b"two"}


async def test_an_image_is_turned_upright_and_loses_its_metadata(tools, limit):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x013B: "Photographer"})
    tools.add({"a.png": saved(Image.new("RGBA", (2000, 1000)), "png", exif=exif)})
    recipe = {"item": "a.png", "format": "jpeg", "longest_side": 20}
    await tools.use("save_file", name="a.jpg", convert_image=recipe)
    made = Image.open(io.BytesIO(tools.saved("a.jpg")))
    assert (made.format, made.size, made.getpixel((0, 0))) == ("JPEG", (10, 20), (255, 255, 255))
    assert b"Photographer" not in tools.saved("a.jpg")
    limit(megapixels=1)
    assert "limit is 1 million" in await tools.refusal("convert_image", **recipe)


@pytest.mark.slow
@pytest.mark.parametrize("format", ["png", "jpeg", "webp", "gif", "tiff", "bmp"])
async def test_each_format_is_written_from_any_mode(tools, format):
    for mode, grey in (("I;16", 128 << 8), ("CMYK", (0, 0, 0, 127)), ("LA", (128, 255))):
        tools.add({"a.tif": saved(Image.new(mode, (8, 8), grey), "tiff")})
        await tools.use("save_file", name=mode, convert_image={"item": "a.tif", "format": format})
        made = Image.open(io.BytesIO(tools.saved(mode)))
        assert made.format == format.upper()
        assert made.convert("L").getpixel((4, 4)) == pytest.approx(128, abs=3)


@pytest.mark.slow
async def test_a_tar_is_read_without_its_links(tools):
    with tarfile.open(tools.lab.input / "a.tgz", "w:gz") as archive:
        link, file = tarfile.TarInfo("link"), tarfile.TarInfo("é/ü.txt")
        link.type, link.linkname, file.size = tarfile.SYMTYPE, "../order.json", 100_000
        archive.addfile(link)
        archive.addfile(file, io.BytesIO(b"line\n" * 20_000))
    assert await tools.use("archive", action="list", items=["a.tgz"]) == "é/ü.txt\t100000 bytes\n[Files: 1.]"
    assert "no file" in await tools.refusal("archive", action="extract", items=["a.tgz"], member="link")
    recipe = {"action": "extract", "items": ["a.tgz"], "member": "é/ü.txt"}
    await tools.use("save_file", name="long", archive=recipe)
    assert len(tools.saved("long")) == 100_000


@pytest.mark.parametrize(
    "storage", [(), pytest.param(("--object-format=sha256",), marks=pytest.mark.slow)], ids=["sha1", "sha256"]
)
async def test_git_history_obeys_nothing_in_the_repository(tools, storage):
    def git(*arguments):
        command = [
            "git",
            "-C",
            tools.lab.input / "repo",
            "-c",
            "user.name=A",
            "-c",
            "user.email=a@example.com",
        ]
        return subprocess.run([*command, *arguments], check=True, capture_output=True, text=True).stdout

    tools.add({"repo/a.txt": "one\n", "repo/.gitattributes": "* diff=x\n", "repo/deep/.env": "K=hush\n"})
    git("init", *storage)
    git("add", ".")
    git("commit", "-m", "First")
    git("commit", "--allow-empty", "-m", "Second")
    git("gc")
    for setting in ("diff.x.textconv", "diff.external", "core.pager", "core.fsmonitor"):
        git("config", setting, "echo TAKEN")
    assert "TAKEN" in git("show", "HEAD~1")

    log = await tools.use("git_history", repository="repo")
    assert [line.split(": ")[1] for line in log.splitlines()] == ["Second", "First"]
    shown = await tools.use("git_history", repository="repo", action="show", revision="HEAD~1")
    assert "+one" in shown
    assert "TAKEN" not in shown and "hush" not in shown
    assert "holds .git" in await tools.refusal("git_history")


async def test_system_facts_name_no_place(tools, tmp_path):
    facts = await tools.use("system_facts")
    assert "Linux" in facts and "awk" in facts
    assert "/" not in facts
