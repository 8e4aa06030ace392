"""Baskets of awkward labels, written in every layout and format, come back whole or are asked
about with the right reading among the first three suggestions."""

import csv
import gzip
import io
import json
from collections import Counter
from random import Random

import openpyxl
import pandas as pd
import pytest

import workbench as wb

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")

VOCABULARIES = {
    "clicks": "home,search,category,product,cart,order,receipt,user,login,help,page 1 of 2,date",
    "tags": "#sun,@amy,%off,c++,c#,.net,copyright,source: bbc,<b>,<table>,[INFO],{x},all,n/a",
    "genes": "TP53,BRCA1,MARCH1,SEPT2,1-Mar,HLA-A,C4orf3,NA,NaN,T,MT-CO1,2.7.11,SET,1E3",
    "films": "Matrix; The,Heat,1917,300,2001: A Space Odyssey,Total Recall,Se7en,M,Up,Amélie,"
    'Home | Acme,The "Burbs",Yes,7 rows',
    "codes": "007,7,85123A,0042,1.10,1.1,A-1,T100,10,11,12,2024-03-01,-2,x9",
    "numbers": "1,2,3,4,5,6,7,8,9,10,11,12,20,300",
    "key words": "item,basket,quantity,total,subtotal,id,index,count,sum,true,null,header,Item 1",
    "groceries": "oat milk,tea,jam,rolls/buns,crème,salt; sea,figs,茶,хлеб,rice,soap,eggs",
}
SEPARATORS = {"csv": ",", "tsv": "\t", "txt": ";", "csv.gz": ","}


def make_baskets(random, vocabulary):
    # A semicolon stands for a comma within a label.
    labels = [label.replace(";", ",") for label in VOCABULARIES[vocabulary].split(",")]
    labels = random.sample(labels, random.randint(6, len(labels)))
    sizes = [random.randint(1, 5) for _ in range(random.choice([8, 15, 30, 60]))]
    baskets = [random.sample(labels, size) for size in sizes]
    return list(map(sorted, baskets)) if random.random() < 0.3 else baskets


def pad(basket, baskets):
    return basket + [""] * (max(map(len, baskets)) - len(basket))


def lay_out(random, layout, baskets):
    """The header (or None), the rows, and the baskets that they stand for."""
    ids = [random.choice(["{}", "T{}", "10{}"])] * len(baskets)
    ids = [pattern.format(n) for n, pattern in enumerate(ids, 1)]
    named = list(zip(ids, baskets, strict=True))
    labels = sorted({label for basket in baskets for label in basket})
    if layout == "ragged":
        return None, baskets, baskets
    if layout == "padded":
        return None, [pad(basket, baskets) for basket in baskets], baskets
    if layout == "slots":
        rows = [pad(basket, baskets) for basket in baskets]
        return [f"Item {n + 1}" for n in range(len(rows[0]))], rows, baskets
    if layout == "long":
        names = random.choice([["order", "item"], ["Invoice No", "Product"], ["tid", "sku"]] * 2)
        names = random.choice([names, names, ["tilaus", "tuote"]])
        rows = [[key, item, str(random.randint(1, 3))] for key, own in named for item in own]
        if random.random() < 0.3:
            random.shuffle(rows)
        width = random.choice([2, 3])
        return [*names, "qty"][:width], [row[:width] for row in rows], baskets
    if layout == "lists":
        return ["id", "items"], [[key, json.dumps(own)] for key, own in named], baskets
    if layout == "onehot":
        yes, no = random.choice([("1", "0"), ("True", "False"), ("x", ""), ("2", "0")])
        start = random.choice([0, 1])
        rows = [[key, *(yes if label in own else no for label in labels)] for key, own in named]
        return ["row id", *labels][start:], [row[start:] for row in rows], baskets
    words = [label for label in labels if not label[-1].isdigit()] * 2 + ["low", "high"]
    stock = [random.sample(words, 2) + [f"other {name}"] for name in "abc"]
    rows = [[random.choice(own) for own in stock] for _ in range(40)]
    names = ["first", "second", "third"]
    return names, rows, [[f"{n}={v}" for n, v in zip(names, row, strict=True)] for row in rows]


def write(suffix, header, rows):
    lines = [header, *rows] if header else rows
    if suffix in SEPARATORS:
        text = io.StringIO()
        csv.writer(text, delimiter=SEPARATORS[suffix]).writerows(lines)
        content = text.getvalue().encode()
        return gzip.compress(content) if suffix.endswith(".gz") else content
    if suffix == "xlsx":
        book, content = openpyxl.Workbook(), io.BytesIO()
        for line in lines:
            book.active.append([cell or None for cell in line])
        book.save(content)
        return content.getvalue()
    if suffix == "dat":
        return "".join(" ".join(row) + "\n" for row in rows)
    if suffix == "arff":
        declared = [", ".join(map(repr, set(cells))) for cells in zip(*rows, strict=True)]
        top = [f"@attribute {name} {{{own}}}" for name, own in zip(header, declared, strict=True)]
        return "\n".join(["@relation r", *top, "@data", *(",".join(map(repr, r)) for r in rows)])
    if suffix == "parquet":
        return pd.DataFrame(rows, columns=header).to_parquet()
    records = [dict(zip(header, row, strict=True)) if header else row for row in rows]
    return json.dumps(records) if suffix == "json" else "\n".join(map(json.dumps, records))


def files(seed):
    random = Random(seed)
    for layout in "ragged", "padded", "slots", "long", "lists", "onehot", "table":
        for vocabulary in VOCABULARIES:
            header, rows, baskets = lay_out(random, layout, make_baskets(random, vocabulary))
            suffixes = [*SEPARATORS, "csv", "xlsx"]
            suffixes += ["json", "jsonl"] * (layout != "padded") + ["parquet"] * bool(header)
            suffixes += ["arff"] * (layout == "table")
            suffixes += ["dat"] * 3 * (layout == "ragged" and vocabulary in ("genes", "numbers"))
            suffix = random.choice(suffixes)
            yield f"{layout} {vocabulary} {seed}.{suffix}", write(suffix, header, rows), baskets


def outcome(path, baskets):
    def is_whole(**options):
        return sorted(map(sorted, wb.load(path, **options).to_lists())) == expected

    expected = sorted(map(sorted, baskets))
    try:
        return "loaded" if is_whole() else "wrong"
    except wb.InputError as error:
        return "asked" if any(is_whole(**own) for own in error.suggestions[:3]) else "misled"


def test_no_file_is_misread_and_four_in_five_load_unaided(save):
    outcomes = {
        name: outcome(save(content, name), baskets)
        for seed in range(6)
        for name, content, baskets in files(seed)
    }
    assert {name: own for name, own in outcomes.items() if own in ("wrong", "misled")} == {}
    assert Counter(outcomes.values())["loaded"] >= 0.8 * len(outcomes)
