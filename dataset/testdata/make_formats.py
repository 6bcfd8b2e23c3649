"""Writes the files in formats/ with the programs that users write them with.

Needs pandas, pyarrow, openpyxl and SciPy. Run it in this folder.
"""
import datetime, decimal, os
import numpy as np, openpyxl, pandas as pd, pyarrow as pa, pyarrow.parquet as pq, scipy.io, scipy.sparse as sp

os.makedirs("formats", exist_ok=True)
os.chdir("formats")

ids = ["007", "NA", "true"]
dates = [datetime.datetime(2020, 1, 31), datetime.datetime(2020, 2, 1), datetime.datetime(2020, 4, 30)]
texts = ["The café's cats, and more cats", None, "O'Brien feeds the dogs"]
frame = pd.DataFrame({"id": ids, "date": dates, "text": texts}, index=[5, 3, 9])
frame.to_parquet("texts_pandas.parquet")
frame.to_excel("texts_pandas.xlsx")
frame.to_json("texts_pandas.jsonl", orient="records", lines=True, date_format="iso")
pq.write_table(pa.Table.from_pandas(frame), "texts_int96.parquet", use_deprecated_int96_timestamps=True, compression="gzip")
tokens = [text.split() if text else [] for text in texts]
pq.write_table(pa.table({"id": ids, "date": [d.date() for d in dates], "text": tokens}), "texts_lists.parquet", compression="zstd")

book = openpyxl.Workbook()
book.active.append(["The data are on the next sheet"])
sheet = book.create_sheet("Data")
for row in [["My corpus"], [], ["ID", "Date", "Text"], [7, dates[0], texts[0]], ["NA", dates[1]], [], [True, dates[2], texts[2]]]:
    sheet.append(row)
sheet["A4"].number_format = "000"
sheet["B4"].number_format, sheet["B5"].number_format, sheet["B7"].number_format = "mm-dd-yy", "dd/mm/yyyy", "mmm-yy"
book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904
book.save("texts_formatted.xlsx")

x = np.array([[1.5, 0, 2], [0, 0, 0], [2, 0, 1234.125]])
terms = ["term_1", "term_2", "term_3"]
for form in ["csr", "csc", "coo"]:
    sp.save_npz(f"matrix_{form}.npz", sp.coo_array(x.astype("f4" if form == "csc" else "f8")).asformat(form), compressed=form != "coo")
for symmetry in ["general", "symmetric"]:
    scipy.io.mmwrite(f"matrix_coordinate_{symmetry}.mtx", sp.coo_array(x), symmetry=symmetry, comment="a comment")
    scipy.io.mmwrite(f"matrix_array_{symmetry}.mtx", x, symmetry=symmetry)
columns = [pa.array([decimal.Decimal(str(v)) for v in x[:, 0]]), pa.array(x[:, 1] > 0), pa.array(x[:, 2], pa.float32())]
pq.write_table(pa.table(columns, names=terms), "matrix_types.parquet")
book = openpyxl.Workbook()
for row in [terms] + x.tolist():
    book.active.append(row)
book.active["C4"].number_format = "#,##0"
book.save("matrix_rounded.xlsx")
