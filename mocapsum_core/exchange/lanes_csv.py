"""Lanes as delimited text."""

from pathlib import Path

from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.exchange.tables import lane_rows, rows_as_csv


def write_csv(job: ExportJob) -> list[Path]:
    delimiter = "\t" if job.path.suffix.lower() == ".tsv" else ","
    return job.write(rows_as_csv(lane_rows(job.take, job.lanes, job.project.beats), delimiter))
