import contextlib
import csv
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from support import RAW, SHARED, execute, needs, needs_shared

import farina
from farina.errors import FarinaError
from farina.experiment.roles import choose_roles
from farina.study import Reading
from farina.tables import limits
from farina.tables.reading import read_sheet, sheet_of
from farina.tables.writing import cell_text

CLEAN = (RAW / "flatbread.csv").read_text()
HEADER, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return farina.read_table(tmp_path / "t.csv", **options)

    return read


RESPELLINGS = {
    "windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons and decimal commas": EUROPEAN,
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": "\n".join(",".join(f'"{c}"' for c in line.split(";")) for line in EUROPEAN.split()),
    "aligned by spaces": "\n".join("".join(c.rjust(18) for c in line.split(",")) for line in CLEAN.split()),
    "bars": CLEAN.replace(",", " | "),
    "sep line": "sep=;\n" + EUROPEAN,
    "title": "Baking trial, spring\nOperator:,Kim\n\n" + CLEAN,
    "units row": f"{HEADER}\n,°C,min,-,kg/m³,W/(m·K)\n{BODY}".encode("cp1252"),
    "blank rows and columns": "\n,,,\n" + "".join(f",{line},,\n\n" for line in CLEAN.split()),
    "summary and footnote": CLEAN + "Mean,247,8.2,0.35,549,0.36\nSD,11,4,0.01,241,0.02\n\n* measured at the center\n",
    "case and spaces": CLEAN.replace("Pishtaz,232,5", " PISHTAZ ,232.0, 5"),
    "mean and sd": CLEAN.replace("0.361\n", "0.361 ± 0.002a\n"),
}


@pytest.mark.parametrize("name", RESPELLINGS)
def test_a_respelling_reads_as_the_clean_table(read, name):
    expected = pd.read_csv(RAW / "flatbread.csv")
    pd.testing.assert_frame_equal(read(RESPELLINGS[name]), expected, check_dtype=False)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "12", "2,000"], [1234.5, 12, 2000]),
        (["1.234,5", "12", "2.000"], [1234.5, 12, 2000]),
        (["1\u202f234,5", "1 000", "3"], [1234.5, 1000, 3]),
        (["−1.5", "+2", "1E-3"], [-1.5, 2, 0.001]),
        (["12.5%", "3 %", "0"], [12.5, 3, 0]),
        (["1.5", "NA", "#DIV/0!"], [1.5, np.nan, np.nan]),
        (["None", "NA", "salt"], ["None", "NA", "salt"]),
        (["001", "002", "010"], ["001", "002", "010"]),
        (["1:10", "1:12", "1:14"], ["1:10", "1:12", "1:14"]),
        (["13/02/2024", "01/03/2024", "2024-03-05"], pd.to_datetime(["2024-02-13", "2024-03-01", "2024-03-05"])),
    ],
)
def test_cells(read, cells, expected):
    frame = read("x\tn\n" + "".join(f"{cell}\t{k}\n" for k, cell in enumerate(cells)))
    pd.testing.assert_series_equal(frame.x, pd.Series(expected, name="x"), check_dtype=False)


@pytest.mark.parametrize(
    ("content", "message", "cure", "value"),
    [
        ("x;n\n1,234;1\n2,500;2\n", "row 2, column 'x': '1,234' could be.*--decimal", {"decimal": "point"}, 1234),
        ("x;n\n1.234;1\n2.500;2\n", "--decimal", {"decimal": "comma"}, 1234),
        ("x,n\n<0.05,1\n0.2,2\n", "row 2, column 'x': '<0.05'.*--below-limit", {"below_limit": "half"}, 0.025),
        ("x,n\nn.d.,1\n0.2,2\n", "'n.d.'.*--missing", {"missing_values": ["n.d."]}, np.nan),
        ("x,n,,x,n\n1,2,,3,4\n", "repeats 'x', 'n'.*--range", {"range": "D1:E2"}, 3),
    ],
)
def test_what_cannot_be_known_is_refused_with_its_cure(read, content, message, cure, value):
    with pytest.raises(FarinaError, match=message):
        read(content)
    np.testing.assert_equal(read(content, **cure).x[0], value)


@pytest.mark.parametrize("typo", ["O.5", "0..5", "1,5", "inf", "5 kg", "abc"])
@pytest.mark.parametrize(("rows", "at"), [(9, 0), (500, 400)])
def test_one_typo_never_makes_a_category(read, typo, rows, at):
    lines = [f'A,"{typo if k == at else k + 0.5}"' for k in range(rows)]
    with pytest.raises(FarinaError, match=f"row {at + 2}, column 'x'"):
        read("\n".join(["name,x", *lines]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("1,2\n3,4\n", "column names"),
        ("a,b\n1,5,2\n3,4\n", "row 2 has 3 cells"),
        ('a,b\n1,"2\n3,4\n', "quotation mark"),
        (b"\x89PNG\0\0\x01\xff" * 20, "not.* text"),
    ],
)
def test_broken_files(read, content, message):
    with pytest.raises(FarinaError, match=message):
        read(content)


def test_a_last_treatment_called_sd_is_data(read):
    assert list(read("state,y\nND,1\nMN,2\nSD,3\n").state) == ["ND", "MN", "SD"]


WORDS = st.text("abcdeéöß ;,'\"", min_size=1, max_size=8).map(lambda text: "w" + " ".join(text.split()) + "x")


@given(
    rows=st.lists(st.tuples(WORDS, st.floats(-1e9, 1e9), st.integers(-999, 999) | st.none()), min_size=3, max_size=12),
    separator=st.sampled_from(",;\t|"),
    comma=st.booleans(),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    repeats=st.sampled_from([1, 80]),
)
def test_random_tables_in_random_dialects(tmp_path_factory, rows, separator, comma, ending, encoding, quoting, repeats):
    rows = [("wx", 0.25, 1), *rows] * repeats
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerow(["name", "value", "count"])
    writer.writerows((name, repr(value).replace(".", ",") if comma else value, count) for name, value, count in rows)
    path = tmp_path_factory.getbasetemp() / "random.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    expected = pd.DataFrame(rows, columns=["name", "value", "count"]).astype({"count": float})
    pd.testing.assert_frame_equal(farina.read_table(path), expected, check_dtype=False, check_exact=True)


def write_workbook(path, sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for k, row in enumerate(rows):
                sheet.write_row(k, 0, row)
    return path


ROWS = [["x", "y"], [1, 2], [3, 4], [5, 6]]


def test_sheets(tmp_path):
    one = write_workbook(tmp_path / "a.xlsx", {"Notes": [["Read me"]], "Data": ROWS})
    assert farina.read_table(one).shape == (3, 2)
    two = write_workbook(tmp_path / "b.XLSX", {"One": ROWS, "Two": [*ROWS, [7, 8]]})
    with pytest.raises(FarinaError, match=r"'One', 'Two'.*--sheet"):
        farina.read_table(two)
    assert len(farina.read_table(two, sheet="two ")) == 4


def test_merged_cells_fill_downwards_or_are_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "m.ods", "w") as archive:
        archive.writestr("content.xml", '<table:table-cell table:number-rows-spanned="3"/>')
    with pytest.raises(FarinaError, match="merged"):
        farina.read_table(tmp_path / "m.ods")
    with xlsxwriter.Workbook(tmp_path / "m.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["flour", "y"])
        sheet.merge_range("A2:A4", "rye")
        sheet.write_column(1, 1, [1, 2, 3])
    assert list(farina.read_table(tmp_path / "m.xlsx").flour) == ["rye"] * 3


@needs("soffice")
@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_other_workbook_formats(tmp_path, kind):
    profile = f"-env:UserInstallation={tmp_path.as_uri()}/profile"
    execute("soffice", profile, "--headless", "--convert-to", kind, RAW / "flatbread.csv", cwd=tmp_path)
    pd.testing.assert_frame_equal(
        farina.read_table(tmp_path / f"flatbread.{kind}"), farina.read_table(RAW / "flatbread.csv")
    )


def test_limits(tmp_path, read):
    with pytest.raises(FarinaError, match="columns, and the limit"):
        read(",".join(f"c{k}" for k in range(limits.MAX_COLUMNS + 1)) + "\n1\n")
    with pytest.raises(FarinaError, match="rows, and the limit"):
        read("a,b\n" + "1,2\n" * (limits.MAX_ROWS + 1))
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        book.add_worksheet().write_column(1_000_000, 4000, [1])
    with pytest.raises(FarinaError, match="cells, and the limit"):
        farina.read_table(tmp_path / "far.xlsx")
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(limits.MAX_UNPACKED_BYTES + 1))
    with pytest.raises(FarinaError, match="unpacked"):
        farina.read_table(tmp_path / "big.xlsx")


@given(data=st.data(), workbook=st.booleans())
def test_random_damage_gives_a_table_or_a_message(tmp_path_factory, data, workbook):
    path = tmp_path_factory.getbasetemp() / ("damaged.xlsx" if workbook else "damaged.csv")
    content = bytearray(write_workbook(path, {"Data": ROWS}).read_bytes() if workbook else EUROPEAN[:300].encode())
    for _ in range(data.draw(st.integers(1, 5))):
        at = data.draw(st.integers(0, 10**4)) % (len(content) + 1)  # a workbook's length varies with its time stamp
        content[at : at + data.draw(st.integers(0, 40))] = data.draw(
            st.binary(max_size=4) | st.sampled_from([b'"', b"\n", b";;"])
        )
    path.write_bytes(content)
    with contextlib.suppress(FarinaError):
        assert len(farina.read_table(path)) > 0


def test_columns_that_are_not_inputs():
    generator = np.random.default_rng(0)
    y = generator.uniform(1, 9, 30)
    kept = {
        "gluten index": generator.random(30),
        "Se": generator.random(30),
        "day": range(30),
        "flour": ["a", "b"] * 15,
    }
    skipped = {
        "Sample ID": generator.permutation(30),
        "label": [f"S{k}" for k in range(30)],
        "counter": range(1, 31),
        "baked": pd.date_range("2024-01-01", periods=30),
        "y_sd": generator.random(30),
        "y in percent": 100 * y,
        "log y": np.log(y),
    }
    roles = choose_roles(sheet_of(pd.DataFrame({**kept, **skipped, "y": y})), outputs=["Y"])
    assert (roles.inputs, list(roles.left_out)) == (list(kept), list(skipped))


def test_text_that_a_spreadsheet_would_run_is_quoted():
    assert [cell_text(cell) for cell in ["=1+1", "@SUM(A1)", "-2+3", "-10", -1.5]] == [
        "'=1+1",
        "'@SUM(A1)",
        "'-2+3",
        "-10",
        "-1.5",
    ]


@needs_shared
@pytest.mark.parametrize(
    ("name", "options", "shape"),
    [
        ("root_mass_decimal_comma.csv", {}, (140, 3)),
        ("winequality-red.csv", {}, (1599, 12)),
        ("briwecs_QLB_2016.csv", {}, (1760, 28)),
        ("pea_flour_colour.csv", {}, (294, 12)),
        ("aminoacid_mean_sd.csv", {}, (20, 5)),
        ("herbal_water_extraction.txt", {}, (18, 10)),
        ("apple_storage.xlsx", {"sheet": "Raw data"}, (372, 20)),
        ("olive_pomace_rsm_ann.xlsx", {"sheet": "DF2"}, (40, 15)),
        ("usgs_herbicides_below_limit.csv", {"below_limit": "half", "columns": ["alachlor"]}, (184, 1)),
        ("beetroot_drying.xlsx", {"sheet": "Sheet1", "range": "B5:D30"}, (25, 3)),
    ],
)
def test_real_files(name, options, shape):
    assert farina.read_table(SHARED / "as_saved" / name, **options).shape == shape


@needs_shared
def test_real_files_in_detail():
    folder = SHARED / "as_saved"
    assert farina.read_table(folder / "root_mass_decimal_comma.csv").iloc[0, 2] == 0.0872
    assert farina.read_table(folder / "aminoacid_mean_sd.csv").iloc[0, 1] == 7.89
    assert farina.read_table(folder / "herbal_water_extraction.txt").iloc[0, 1] == "1:10"
    assert read_sheet(folder / "icp_units_row.csv", Reading()).frame().attrs["units"]["Al 396.2"] == "mg/L"
    for name, options, message in [
        ("icp_units_row.csv", {"columns": ["Al 396.2"]}, r"row 3, column 'Al 396.2': '\[0.00\]'"),
        ("usgs_herbicides_below_limit.csv", {}, "row 2, column 'alachlor': '<0.05'.*below_limit"),
        ("beetroot_drying.xlsx", {"sheet": "Sheet1"}, "side by side"),
    ]:
        with pytest.raises(FarinaError, match=message):
            farina.read_table(folder / name, **options)


def test_a_header_of_two_lines_above_a_table_that_pandas_reads_in_parallel(read):
    frame = read('Trial 3\n"mass\n(g)",n\n' + "1.25,1234567\n" * 900_000)
    assert (list(frame.columns), len(frame), frame.n.min()) == (["mass (g)", "n"], 900_000, 1234567)


def test_a_typo_far_down_a_large_file_is_named_without_a_warning_from_pandas(read, recwarn):
    with pytest.raises(FarinaError, match=r"row 600002, column 'x': 'O\.5' is not a number"):
        read("x,n\n" + "1.5,1\n" * 600_000 + "O.5,1\n")
    assert not [warning for warning in recwarn if warning.category is pd.errors.DtypeWarning]


def test_reading_leaves_the_callers_own_warnings_from_pandas_alone(read, tmp_path, recwarn):
    read("x,n\n" + "1.5,1\n" * 600_000 + "O.5,1\n", columns=["n"])
    pd.read_csv(tmp_path / "t.csv")
    assert [warning.category for warning in recwarn] == [pd.errors.DtypeWarning]
