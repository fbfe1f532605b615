"""Gates a column of replies in Spark. `make spark` runs it on a local one."""

from collections.abc import Iterator

import jmend
import pyarrow as pa
from pyspark.sql import SparkSession

OUTPUT = "id long, json string, verdict string, codes array<string>"


def gate(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        table = pa.table(jmend.repair_column(batch["reply"], for_execution=True))
        table = table.set_column(0, "json", table["json"].cast(pa.string()))
        yield from table.add_column(0, "id", batch["id"]).to_batches()


if __name__ == "__main__":
    local = SparkSession.builder.master("local[2]").config("spark.ui.enabled", False)
    spark = local.config("spark.driver.host", "127.0.0.1").getOrCreate()
    texts = ['{"city": "Oslo"}', "Sure! {'city': 'Lyon',}", '{"city": "Par', "I cannot say."]
    replies = spark.createDataFrame(list(enumerate(texts * 2500)), "id long, reply string")
    gated = replies.mapInArrow(gate, OUTPUT)
    gated.orderBy("id").show(4, truncate=False)
    assert gated.where("json is not null").count() == 5000
