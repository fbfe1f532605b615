"""Gates a column of replies in Polars, and decodes those that pass."""

import jmend
import polars as pl

replies = pl.DataFrame(
    {"reply": ['{"city": "Oslo"}', "Sure! {'city': 'Lyon',}", '{"city": "Par', "I cannot say."]}
)
gated = replies.hstack(pl.DataFrame(jmend.repair_column(replies["reply"], for_execution=True)))
print(
    gated.select("verdict", "codes", pl.col("json").str.json_decode(pl.Struct({"city": pl.String})))
)
