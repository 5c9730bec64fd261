"""Reading Word files and workbooks back, and opening them in LibreOffice."""

import re
import zipfile

import docx
from support import execute


def converted(path, kind):
    profile = f"-env:UserInstallation={path.parent.parent.as_uri()}/office"
    execute("soffice", profile, "--headless", "--convert-to", kind, "--outdir", "anew", path.name, cwd=path.parent)
    return path.parent / "anew" / f"{path.stem}.{kind}"


def recalculated(path, edit_first_sheet=str):
    """LibreOffice trusts the values stored with formulas, so they are stripped."""
    bare = path.with_name("bare.xlsx")
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(bare, "w") as target:
        for name in source.namelist():
            content = re.sub(r"(</f>|<f [^>]*/>)<v>[^<]*</v>", r"\1", source.read(name).decode())
            target.writestr(name, edit_first_sheet(content) if name.endswith("/sheet1.xml") else content)
    return converted(bare, "xlsx")


def labels_in(file):
    captions = [paragraph.text for paragraph in file.paragraphs if paragraph.style.name == "Caption"]
    return [found[1] for caption in captions if (found := re.match(r"(\w+ \d+)\.", caption))]


def assert_word_files_hold_the_report(folder):
    on_page = re.findall(r">((?:Table|Figure) \d+)\.</", (folder / "report.html").read_text("utf-8"))
    files = [docx.Document(folder / "export" / name) for name in ("tables.docx", "supplement.docx")]
    assert len(on_page) > 3
    assert sorted(label for file in files for label in labels_in(file)) == sorted(on_page)
