import pytest

from tests.loaders.readers.samples import THEFT, read_bytes, write_csv


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2019-06-12", "2019-06-12"),
        ("20190612", "2019-06-12"),
        ("2019/6/2 10:20", "2019-06-02"),
        ("43628", "2019-06-12"),
        ("43628.75", "2019-06-12"),
        ("1560268800000", "2019-06-12"),
        ("31.01.2024", "2024-01-31"),
        ("1/31/2024", "2024-01-31"),
        ("3/3/2024", "2024-03-03"),
        ("31 Jan 2024", "2024-01-31"),
        ("01/02/2024", "01/02/2024"),
        ("2019", "2019"),
        ("20191332", "20191332"),
        ("2019年6月12日", "2019年6月12日"),
    ],
)
def test_judgment_date_is_converted_unless_it_is_ambiguous(tmp_path, cell, expected):
    [document] = read_bytes(tmp_path, "a.csv", write_csv([["判决日期", "全文"], [cell, THEFT]]))
    assert document.metadata == {"判决日期": cell, "裁判日期": expected}
