import json

import pytest

import workbench as wb


def test_every_case_gives_its_baskets_or_its_error(shared):
    cases = json.loads((shared / "cases" / "expected.json").read_text(encoding="utf-8"))
    assert cases
    for name, case in cases.items():
        if "error" in case:
            with pytest.raises(wb.InputError, match=case["error"]):
                wb.load(shared / "cases" / name, **case["options"])
        else:
            db = wb.load(shared / "cases" / name, **case["options"])
            assert db.to_lists() == case["baskets"], name
